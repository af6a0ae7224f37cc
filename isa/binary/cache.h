// A private cache on disk, in $XDG_CACHE_HOME/warpsim. It only saves time: a damaged entry is a miss, and an entry that
// cannot be written is dropped. Past its limits, adding an entry removes those that were least recently used.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace warpsim::isa::binary {

std::optional<std::string> read_cache(std::string_view key);
void write_cache(std::string_view key, std::string_view value);

// The path of a file called `name` that holds `text`, so that reports can quote source that came in no file.
std::optional<std::string> keep_in_cache(std::string_view name, std::string_view text);

// Empty if it is not set.
std::string environment(const char* name);

// Our folder within the one that an XDG variable names, or else within `under_home`. Empty if there is no home.
std::string user_folder(const char* variable, std::string_view under_home);

}  // namespace warpsim::isa::binary

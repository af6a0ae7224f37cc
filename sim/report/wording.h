// Numbers and names as the text views print them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpsim::report {

// "1,234,567"
std::string with_commas(uint64_t number);
// "1 warp", "1,024 warps"
std::string counted(uint64_t number, std::string_view noun);
// "3.33 us"
std::string duration(double nanoseconds);
// At most `width` bytes, ending in "..." if cut, with no control characters.
std::string fitted(std::string_view text, size_t width);
// Whole lines of at most `width` bytes, broken at spaces.
std::string wrapped(std::string_view text, size_t indent, size_t width);
// "kernel.cu:12", with no folder.
std::string place(const std::string& path, uint32_t line);
// "shared_memory" becomes "shared memory".
std::string in_words(std::string name);

}  // namespace warpsim::report

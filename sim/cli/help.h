// What is said about the commands, all from their declarations: --help, the man page, and words for a shell to
// complete.
#pragma once

#include <string>
#include <vector>

#include "sim/cli/command.h"

namespace warpsim::cli {

std::string overview(const std::vector<Command>& commands);
std::string help(const Command& command);
// In roff.
std::string man_page(const std::vector<Command>& commands);
// What the last of `words` may become. Nothing where a file's name is due.
std::vector<std::string> completions(const std::vector<Command>& commands, const std::vector<std::string>& words);

}  // namespace warpsim::cli

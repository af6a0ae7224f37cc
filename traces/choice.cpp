#include "traces/choice.h"

#include <fmt/core.h>

#include <stdexcept>

#include "sim/config/device_parameters.h"
#include "sim/config/input.h"
#include "sim/memory/time.h"
#include "sim/session/tool.h"

namespace warpsim::traces {
namespace {

const session::OptionGroup options{
    options_title,
    {{"--record-launch", "NAME|N[-M]", "Record only these kernels or launches, counted from 0", true},
     {"--record-sm", "N", "Record the warps of this SM (default: the one that runs block 0)"},
     {"--record-cycles", "FROM:TO", "Record warps in these cycles of each launch; either may be left out"}}};

void read_cycles(const std::string& text, Choice& choice) {
  const std::vector<std::string> ends = config::split(text, ':');
  if (ends.size() != 2) throw std::invalid_argument("expected FROM:TO, as in 2000:5000");
  if (!ends[0].empty()) choice.from = config::parse_integer(ends[0], 0, memory::never);
  if (!ends[1].empty()) choice.until = config::parse_integer(ends[1], 0, memory::never);
  if (choice.until <= choice.from) throw std::invalid_argument("TO must come after FROM");
}

void check(const session::Settings& settings) {
  const session::Arguments& arguments = settings.arguments;
  const std::string given = arguments.first_given(options);
  if (given.empty()) return;
  if (!arguments.has("--html") && !arguments.has("--timeline") && !arguments.has("--trace"))
    throw std::invalid_argument(given + " needs --html, --timeline or --trace");
  for (const char* timed : {"--record-sm", "--record-cycles"}) {
    if (settings.device.functional && arguments.has(timed))
      throw std::invalid_argument(fmt::format("{}: a --functional run has no SMs or cycles", timed));
  }
  static_cast<void>(Choice(settings));
}

void conclude(const session::Settings& settings, report::Report& report) {
  session::Selection(settings.arguments, "--record-launch").tell_of_misses(report, /*needs_one=*/false);
}

const session::Feature feature(42, {.options = options, .check = check, .conclude = conclude});

}  // namespace

Choice::Choice(const session::Settings& settings)
    : launches(settings.arguments, "--record-launch"),
      sm(settings.arguments.integer("--record-sm", 0, settings.config[config::sm::count] - 1)) {
  if (const auto text = settings.arguments.text("--record-cycles"))
    config::at_place("--record-cycles " + *text, [&] { read_cycles(*text, *this); });
}

}  // namespace warpsim::traces

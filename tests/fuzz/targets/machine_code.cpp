// Machine code as nvdisasm prints it. The text stands in for the encoding too, which holds the stall counts.
#include "isa/sass/sass.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void parse(std::string_view input) {
  isa::sass::Functions functions;
  for (const auto& [name, listing] : isa::sass::split_listing(input))
    functions[name] = {.encoding = input, .listing = listing};
  if (functions.empty()) throw std::invalid_argument("no code");
  isa::Kernel kernel{.signature = {std::string(functions.begin()->first)}, .registers = 255};
  isa::sass::translate(functions, kernel);
  isa::decode(kernel);
}

const Target target("machine_code", parse);

}  // namespace
}  // namespace warpsim::fuzz

// The instruction set's text form.
#include "isa/text.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void parse(std::string_view input) { lower_all(*isa::parse_text(input, "input.isa")); }

const Target target("isa", parse);

}  // namespace
}  // namespace warpsim::fuzz

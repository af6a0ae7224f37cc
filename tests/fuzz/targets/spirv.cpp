// SPIR-V that no validator has seen, through every pass.
#include "isa/spirv/spirv.h"
#include "tests/fuzz/target.h"

namespace warpsim::fuzz {
namespace {

void parse(std::string_view input) { lower_all(*isa::spirv::parse({{std::string(input), "input.spv"}})); }

const Target target("spirv", parse);

}  // namespace
}  // namespace warpsim::fuzz

// Parsing and linking modules, and what is said of bad ones.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <map>
#include <stdexcept>

#include "isa/decoded.h"
#include "tests/isa/ptx/support.h"

namespace warpsim::isa::ptx {
namespace {

using testing::HasSubstr;

std::string complaint_about(const std::string& text) {
  try {
    const auto program = parse({{text, "test.ptx"}});
    for (size_t index = 0; index < program->kernels().size(); ++index) decode(program->lower(index));
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "";
}

TEST(Errors, NameTheLineAndTheConstruct) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"frobnicate.u32 %v, %t;", "`frobnicate.u32`: there is no such instruction"},
      {"add.u32 %v, %t, %nothing;", "`%nothing` is not declared"},
      {"add.u32 %v, %t, %r200;", "`%r200` is not declared"},
      {"add.u32 %v, %t;", "it takes 3 operands, not 2"},
      {"add.quickly.u32 %v, %t, %t;", "it takes no .quickly"},
      {"add %v, %t, %t;", "it needs a type"},
      {"add.u64 %d1, %t, 1;", "`%t` is .b32, but .u64 is needed"},
      {"add.u32 %v, %t, %t\n", "expected `;`"},
      {"sqrt.rn.u32 %v, %t;", "sqrt"},
      {"bra NOWHERE;", "there is no label `NOWHERE`"},
      {"ld.global.v4.u32 {%r1, %r2}, [%out];", "should have 4 members"},
      {"mov.u32 %v, 99999999999999999999;", "is not a number that fits"},
      {"add.u32 %v, ~%t, 1;", "`~` cannot go before this operand"},
      {"add.u32 -%v, %t, 1;", "its result needs a plain register"},
      {"ld.global.u32 %v, [-%out];", "an address cannot be negated"},
      {".reg .b32 %many<4294967296>;", "at most 32 bits"},
      {".local .u32 a<2>;", "numbered sets are supported only in .reg and .param"},
      {".shared .u32 s = 5;", "only .global and .const variables can be given values"},
      {repeated("{", 256) + repeated("}", 256), "braces may be nested at most 256 deep"},
      {"wgmma.fence.sync.aligned;", "use mma.sync or wmma"},
      {"st.async.mbarrier::complete_tx::bytes.u32 [%t], 1, [%t];", "clusters are not simulated"},
      {"setp.eq.u32 %p1|%p2|%p1, %t, 1;", "only integers can be combined"},
      {"cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%out, {%t}], [%t];", "TMA"},
  };
  for (const auto& [body, wanted] : cases) {
    EXPECT_THAT(complaint_about(kernel_around(body)), testing::AllOf(HasSubstr("test.ptx:10: "), HasSubstr(wanted)))
        << body;
  }
}

TEST(Errors, AboutAWholeModuleGiveTheFix) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "expected `.version`"},
      {".version 10.0\n", "test.ptx:1: PTX 10.0 is newer"},
      {".version 9.0\n.target sm_100\n", "test.ptx:2: sm_100 is newer than the GPUs that warpsim models: compile with"},
      {".version 9.0\n.address_size 32\n", "only 64-bit addresses"},
      {header + ".entry k() {\n ret;", "test.ptx:4: this `{` is never closed"},
      {header + ".entry k() .explicitcluster { ret; }", "clusters are not simulated"},
      {header + ".const .b8 big[65537];", "constant memory is over"},
      {header + ".global .u32 a[2] = {1, 2, 3};", "too many values"},
      {header + ".global .u32 a[N] = {1};", "an array's size must be a whole number"},
      {header + ".global .u8 a[][0x100000000][0x100000000];", "`a` is too large"},
      {header + ".global .u8 a[2][0x1000000000] = {{1}, {2}};", "with `a`, initialisers span over 1 GiB"},
      {header + ".global .u32 a[2][2] = {{1, 2, 3}};", "too many values"},
      {header + ".global .u32 a; .global .u32 p = a;", "test.ptx:4: the address of `a` needs 64 bits"},
      {header + ".global .u8 a" + repeated("[1]", 65) + ";", "`a` has over 64 dimensions"},
      {kernel_around("call f, (%t);", ".func f(.reg .b32 x<2>) { ret; }"), "`x` cannot be a numbered set"},
      {kernel_around("call f;", ".extern .func f();"), "`f` is declared but never defined"},
      {kernel_around("call cudaLaunchDeviceV2;", ".extern .func cudaLaunchDeviceV2();"), "dynamic parallelism"},
  };
  for (const auto& [text, wanted] : cases) EXPECT_THAT(complaint_about(text), HasSubstr(wanted));
}

TEST(Errors, NameTheLimitOnNesting) {
  constexpr int depth = 4098;
  std::string functions = ".func f0() { ret; }";
  std::string loops;
  std::string latches;
  for (int level = 1; level < depth; ++level) {
    functions += fmt::format(".func f{}() {{ call f{}; ret; }}", level, level - 1);
    loops += fmt::format("L{}: ld.global.u32 %v, [%out];", level);
    latches += fmt::format("setp.eq.u32 %p1, %v, 1; @%p1 bra L{};", depth - level);
  }
  EXPECT_EQ(complaint_about(kernel_around(fmt::format("call f{};", depth - 1), functions)),
            "test.ptx:4: `k`: calls may be nested at most 4096 deep");
  EXPECT_EQ(complaint_about(kernel_around(loops + latches)), "test.ptx:4: `k`: loops may be nested at most 4096 deep");
}

TEST(Errors, TextWithAPieceMissingIsRefusedOrLowered) {
  const std::string text = kernel_around(
      "setp.lt.u32 %p1|%p2, %t, 4; L: @%p1 call (%v), f, (%t); ld.const.v2.u16 {%h1, %h2}, [c+4];"
      "shfl.sync.up.b32 %v|%p1, %v, 1, 0, -1; @!%p1 bra L; tex.1d.v4.s32.s32 {%r1, %r2, %r3, %v}, [%out, {%t}];",
      ".const .u32 c[] = {1, 2}; .func (.reg .b32 y) f(.reg .b32 x) { mov.b32 y, x; ret; }");
  ASSERT_EQ(complaint_about(text), "");
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string complaint = complaint_about(std::string(text).erase(at, 1 + at % 5));
    EXPECT_TRUE(complaint.empty() || complaint.starts_with("test.ptx:")) << complaint;
  }
}

TEST(Modules, AKernelIsNotReadUntilItIsLowered) {
  const auto program = parse({{header + ".entry bad() { what is this } .entry good() { ret; }", "test.ptx"}});
  EXPECT_EQ(program->lower(1).code.back().opcode, Opcode::exit);
  EXPECT_THROW((void)program->lower(0), std::invalid_argument);
}

TEST(Modules, WindowsLineEndsAndAByteOrderMarkChangeNothing) {
  const std::string plain = kernel_around("add.u32 %v, %t, 1; /* a } in\n a comment */ // été, and another }");
  std::string saved = "\xef\xbb\xbf";
  for (const char c : plain) saved += c == '\n' ? std::string("\r\n") : std::string(1, c == ' ' ? '\t' : c);
  EXPECT_EQ(lower_text(saved).code, lower_text(plain).code);
}

TEST(Modules, VariablesHoldTheirInitialisers) {
  const auto program = parse({{header + R"(
    .global .u16 table[2][3] = {{1}, {-1, 0x10 + 2}};
    .const .align 8 .b8 pad[3];
    .const .f32 halves[] = {0.5, 0f40000000};
    .global .u64 pointer = generic(table) + 6;)",
                               "test.ptx"}});
  const std::vector<Variable>& variables = program->variables();
  const auto holds = [](const Variable& variable, auto values) {
    return variable.initial.size() == sizeof values &&
           std::memcmp(variable.initial.data(), &values, sizeof values) == 0;
  };
  EXPECT_EQ(variables[0].size, 12);
  EXPECT_TRUE(holds(variables[0], std::array<uint16_t, 5>{1, 0, 0, 0xffff, 18}));
  EXPECT_EQ(variables[2].bank_offset, 4);
  EXPECT_TRUE(holds(variables[2], std::array{0x3f000000, 0x40000000}));
  ASSERT_EQ(variables[3].relocations.size(), 1);
  EXPECT_EQ(variables[3].relocations[0].symbol, "table");
  EXPECT_EQ(variables[3].relocations[0].addend, 6);
}

// The values are those that ptxas 13.0 puts in the cubin.
TEST(Modules, ConstantExpressionsAreSignedOrNotAsInC) {
  const std::vector<std::pair<std::string, uint64_t>> cases{
      {"-16 >> 2", 0xfffffffffffffffc},        {"0xffffffffffffffff >> 4", 0x0fffffffffffffff},
      {"~0 >> 4", 0x0fffffffffffffff},         {"-8 / 2U", 0x7ffffffffffffffc},
      {"(-1 & -1) >> 4", 0xffffffffffffffff},  {"(-2 % -1) >> 4", 0x0fffffffffffffff},
      {"(1 << 63) >> 4U", 0xf800000000000000}, {"(1U - 2) >> 4", 0x0fffffffffffffff},
  };
  for (const auto& [expression, expected] : cases) {
    const auto program = parse({{fmt::format("{}.global .u64 a = {};", header, expression), "test.ptx"}});
    uint64_t value = 0;
    std::memcpy(&value, program->variables().at(0).initial.data(), sizeof value);
    EXPECT_EQ(value, expected) << expression;
  }
}

TEST(Modules, ParametersAndSharedVariablesAreAligned) {
  const Kernel kernel = lower_text(header + R"(
    .extern .shared .align 16 .b8 dynamic[];
    .shared .b8 unused[100];
    .entry k(.param .u8 a, .param .align 8 .b8 b[12], .param .f32 c) {
      .shared .align 4 .b8 x[20]; .shared .align 8 .b8 y[24]; .shared .b8 z[3];
      st.shared.u8 [z], 1; st.shared.u8 [y], 1; st.shared.u8 [x], 1; st.shared.u8 [dynamic], 1;
    })");
  EXPECT_EQ(kernel.signature.parameters[1].offset, 8);
  EXPECT_EQ(kernel.signature.parameters[2].offset, 20);
  EXPECT_EQ(kernel.shared_bytes, 64);  // As ptxas reports for these three before a dynamic array.
}

TEST(Lines, CodeFromALibraryIsChargedToItsCaller) {
  const Kernel kernel = lower_text(kernel_around(R"(
    .loc 1 7 3
    .loc 1 2 1, function_name own, inlined_at 1 7 3
    popc.b32 %v, %t;
    .loc 2 50 1, function_name outer, inlined_at 1 2 1
    .loc 2 90 1, function_name inner, inlined_at 2 50 1
    brev.b32 %v, %v;)") + ".file 1 \"mine.cu\"\n.file 2 \"/usr/local/cuda/include/theirs.h\"");
  const auto place_of = [&](Opcode opcode) {
    const SourceLine source = std::ranges::find(kernel.code, opcode, &Instruction::opcode)->source;
    return kernel.files[source.file] + ":" + std::to_string(source.line);
  };
  EXPECT_EQ(place_of(Opcode::s2r), "test.ptx:6");
  EXPECT_EQ(place_of(Opcode::popc), "mine.cu:2");
  EXPECT_EQ(place_of(Opcode::brev), "mine.cu:2");
}

// As ptxas does, which loads both with LDG.E.CONSTANT.
TEST(Module, AParameterThatPointsToConstantsPutsThemAllInGlobalMemory) {
  const auto program = parse({{header + R"(.const .u32 table[2] = {1, 2};
      .entry k(.param .u64 .ptr .const p) {
        .reg .b32 %a, %b; .reg .b64 %p;
        ld.param.u64 %p, [p]; ld.const.u32 %a, [%p]; ld.const.u32 %b, [table+4]; red.global.add.u32 [%p], %a; st.u32 [%p], %b;
      })",
                               "test.ptx"}});
  EXPECT_EQ(program->variables().at(0).space, Variable::Space::global);
  const auto reads_only = [](const Instruction& load) { return load.has(Modifier::global) && load.has(Modifier::nc); };
  EXPECT_EQ(std::ranges::count_if(program->lower(0).code, reads_only), 2);
}

std::string support_tables() {
  std::map<std::string, std::string> families;
  std::map<std::string, std::string> refusals;
  for (const Support& row : support()) {
    std::string& list = row.refusal.empty() ? families[row.family] : refusals[row.refusal];
    list += (list.empty() ? "`" : ", `") + row.instruction + "`";
  }
  std::string text = "| Family | Instructions |\n|---|---|\n";
  for (const auto& [family, list] : families) text += "| " + family + " | " + list + " |\n";
  text += "\n| Refused | Because |\n|---|---|\n";
  for (const auto& [reason, list] : refusals) text += "| " + list + " | " + reason + " |\n";
  return text;
}

TEST(Reference, ThePageIsCurrent) {
  constexpr const char* path = "docs/ptx.md";
  constexpr std::string_view marker = "-->\n\n";
  std::ifstream file(path);
  const std::string page{std::istreambuf_iterator<char>(file), {}};
  const std::string current = page.substr(0, page.find(marker) + marker.size()) + support_tables();
  if (std::getenv("WARPSIM_UPDATE_DOCS") != nullptr) std::ofstream(path) << current;
  EXPECT_TRUE(page == current) << "WARPSIM_UPDATE_DOCS=1 rewrites " << path;
}

}  // namespace
}  // namespace warpsim::isa::ptx

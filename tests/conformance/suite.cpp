// Expands the patterns into cases, and the cases into PTX.
#include "tests/conformance/suite.h"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace warpsim::conformance {
namespace {

constexpr size_t cases_per_batch = 24;
constexpr size_t column_bytes = threads * sizeof(uint64_t);

std::vector<std::string> read_patterns(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> patterns;
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.front() == '#') continue;
    if (line.front() == ' ') {
      patterns.back() += (patterns.back().ends_with('|') ? "" : " ") + line.substr(line.find_first_not_of(' '));
    } else {
      patterns.push_back(line);
    }
  }
  return patterns;
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

void expand(const std::string& pattern, int group, std::vector<std::string>& snippets) {
  const size_t open = pattern.find('<');
  if (open == std::string::npos) return snippets.push_back(pattern);
  const size_t close = pattern.find('>', open);
  std::istringstream alternatives(pattern.substr(open + 1, close - open - 1) + '|');
  for (std::string choice; std::getline(alternatives, choice, '|');) {
    const std::string rest = replaced(pattern.substr(close + 1), '$' + std::to_string(group), choice);
    expand(pattern.substr(0, open).append(choice).append(rest), group + 1, snippets);
  }
}

std::string join(std::initializer_list<std::string_view> parts) {
  std::string text;
  for (const std::string_view part : parts) text += part;
  return text;
}

std::string load(const Kind& kind, const std::string& name, size_t column) {
  const std::string address = join({", [%in + ", std::to_string(column * column_bytes), "]; "});
  if (kind.name != "pred") return join({"ld.global.", kind.register_type, " ", name, address});
  return join({"ld.global.u32 %flag", address, "setp.ne.u32 ", name, ", %flag, 0; "});
}

// The kernel replaces each @@ with the offset of the next output column.
std::string store(const Kind& kind, const std::string& name) {
  if (kind.name != "pred") return join({" st.global.", kind.register_type, " [%out + @@], ", name, ";"});
  return join({" selp.u32 %flag, 1, 0, ", name, "; st.global.u32 [%out + @@], %flag;"});
}

std::string kernel_text(const Batch& batch) {
  std::string text = join({".visible .entry ", batch.kernel, R"((.param .u64 in, .param .u64 out, .param .u64 scratch) {
  .reg .b16 %h0; .reg .b32 %t<8>, %u<8>, %thread, %block, %lane, %flag; .reg .pred %q0;
  .reg .b64 %w0, %in, %out, %global, %global_warp, %shared, %shared_warp;
  .shared .align 128 .b8 cells[)",
                           std::to_string(block_threads * scratch_bytes), R"(];
  ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; ld.param.u64 %global, [scratch]; mov.u64 %shared, cells;
  cvta.to.global.u64 %in, %in; cvta.to.global.u64 %out, %out; cvta.to.global.u64 %global, %global;
  mov.u32 %t0, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %t2, %ntid.x; mad.lo.u32 %thread, %block, %t2, %t0;
  mad.wide.u32 %in, %thread, 8, %in; mad.wide.u32 %out, %thread, 8, %out;
  mov.u32 %t3, )",
                           std::to_string(scratch_bytes), R"(; and.b32 %lane, %t0, 31; mul.wide.u32 %w0, %lane, %t3;
  mad.wide.u32 %global, %thread, %t3, %global; sub.u64 %global_warp, %global, %w0;
  mad.wide.u32 %shared, %t0, %t3, %shared; sub.u64 %shared_warp, %shared, %w0;
)"});
  size_t column = 0;
  for (const Case& test : batch.cases) {
    std::string code = test.code;
    for (size_t at = code.find("@@"); at != std::string::npos; at = code.find("@@", at)) {
      code.replace(at, 2, std::to_string(column++ * column_bytes));
    }
    text += join({"  {", code, "}\n"});
  }
  return text + "  ret;\n}\n";
}

}  // namespace

uint64_t Case::key() const {
  uint64_t digest = 0;
  for (const char c : name) digest = mixed(digest + static_cast<uint8_t>(c));
  return digest;
}

size_t Batch::output_columns() const {
  size_t count = 0;
  for (const Case& test : cases) count += test.outputs.size();
  return count;
}

Suite::Suite(const std::string& folder) {
  std::vector<std::string> snippets;
  for (const char* family : {"integers", "floats", "conversions", "video", "warps", "memory", "matrices"}) {
    for (const std::string& pattern : read_patterns(join({folder, "/cases/", family, ".txt"})))
      expand(pattern, 1, snippets);
  }
  cases_.reserve(snippets.size());
  for (const std::string& snippet : snippets) cases_.push_back(compile(snippet));
  for (size_t first = 0; first < cases_.size(); first += cases_per_batch) {
    const size_t count = std::min(cases_per_batch, cases_.size() - first);
    batches_.push_back({"batch" + std::to_string(batches_.size()), std::span(cases_).subspan(first, count)});
  }
}

Case Suite::compile(const std::string& snippet) {
  const size_t tilde = snippet.find(" ~");
  Case test{.name = snippet.substr(0, tilde), .approximate = tilde != std::string::npos};
  if (test.approximate) std::istringstream(snippet.substr(tilde + 2)) >> test.ulps >> test.error;

  std::string before;
  std::string after;
  const auto declare = [&](bool is_input, const Kind& kind, bool in_matrix) {
    std::string name = join({"%v", std::to_string(test.inputs.size() + test.outputs.size())});
    before += join({".reg .", kind.register_type, " ", name, "; "});
    if (is_input) {
      const Column column{&kind, static_cast<unsigned>(test.inputs.size()), in_matrix};
      test.inputs.push_back(column);
      if (std::ranges::count(columns_, column) == 0) columns_.push_back(column);
      before += load(kind, name, std::ranges::find(columns_, column) - columns_.begin());
    } else {
      test.outputs.push_back(&kind);
      after += store(kind, name);
    }
    return name;
  };

  std::string body = test.name;
  for (size_t at = body.find_first_of("?="); at != std::string::npos; at = body.find_first_of("?=", at)) {
    const size_t end = body.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789", at + 1);
    const Kind& kind = kind_named(body.substr(at + 1, end - at - 1));
    const bool is_vector = body[end] == '*';
    std::string names = declare(body[at] == '?', kind, is_vector);
    for (int i = 1; is_vector && i < body[end + 1] - '0'; ++i)
      names += join({", ", declare(body[at] == '?', kind, true)});
    body.replace(at, end - at + (is_vector ? 2 : 0), is_vector ? join({"{", names, "}"}) : names);
  }
  test.code = before + body + after;
  return test;
}

std::vector<uint64_t> Suite::inputs() const {
  std::vector<uint64_t> values;
  for (const Column& column : columns_) {
    for (unsigned thread = 0; thread < threads; ++thread) values.push_back(input_value(column, thread));
  }
  return values;
}

std::string to_ptx(std::span<const Batch> batches) {
  std::string text = ".version 8.7\n.target sm_90\n.address_size 64\n";
  for (const Batch& batch : batches) text += kernel_text(batch);
  return text;
}

std::vector<uint64_t> summarise(const Case& test, std::span<const uint64_t> outputs) {
  std::vector<uint64_t> kept;
  uint64_t digest = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    digest = mixed(digest + outputs[i]);
    if (test.approximate && (i < max_edges || i % 7 == 0)) kept.push_back(outputs[i]);
  }
  return test.approximate ? kept : std::vector{digest};
}

}  // namespace warpsim::conformance

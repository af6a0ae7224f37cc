#include "sim/opencl/compiler/options.h"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <stdexcept>

#include "sim/config/input.h"

namespace warpsim::opencl {
namespace {

using Words = std::vector<std::string>;

// The options that take no value, each with the flags that stand for it.
const std::map<std::string, Words>& switches() {
  static const std::map<std::string, Words> table = [] {
    std::map<std::string, Words> options{
        {"-cl-denorms-are-zero", {"-fdenormal-fp-math-f32=preserve-sign,preserve-sign"}},
        // Without optimisation, C99 would leave an inline function with no definition.
        {"-cl-opt-disable", {"-O0", "-fgnu89-inline"}},
        {"-cl-std=CL1.0", {"-cl-std=CL1.0"}},
        {"-cl-std=CL1.1", {"-cl-std=CL1.1"}},
    };
    for (const char* same : {"-cl-fast-relaxed-math", "-cl-finite-math-only", "-cl-mad-enable", "-cl-no-signed-zeros",
                             "-cl-single-precision-constant", "-cl-unsafe-math-optimizations", "-w", "-Werror"}) {
      options[same] = {same};
    }
    for (const char* needless : {"-cl-fp32-correctly-rounded-divide-sqrt", "-cl-nv-verbose", "-cl-std=CL1.2",
                                 "-cl-strict-aliasing", "-enable-link-options", "-g"}) {
      options[needless] = {};
    }
    return options;
  }();
  return table;
}

[[noreturn]] void refuse(const std::string& word) {
  if (word.starts_with("-cl-std=")) throw std::invalid_argument(word + ": the device runs OpenCL C up to CL1.2");
  Words known;
  for (const auto& [name, flags] : switches()) known.push_back(name);
  throw std::invalid_argument(
      fmt::format("'{}' is not one of OpenCL's build options{}", word, config::did_you_mean(word, known)));
}

}  // namespace

BuildOptions BuildOptions::from_words(const Words& words) {
  constexpr std::string_view register_limit = "-cl-nv-maxrregcount=";
  BuildOptions options;
  Words& flags = options.clang_flags;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "-D" || *word == "-I" || *word == "-U") {
      if (word + 1 == words.end()) throw std::invalid_argument(*word + " needs a value");
      flags.push_back(*word);
      flags.back() += *++word;
    } else if (word->starts_with("-D") || word->starts_with("-I") || word->starts_with("-U")) {
      flags.push_back(*word);
    } else if (word->starts_with(register_limit)) {
      options.max_registers = static_cast<uint32_t>(
          config::at_place(*word, [&] { return config::parse_integer(word->substr(register_limit.size()), 16, 255); }));
    } else if (*word == "-create-library") {
      options.create_library = true;
    } else if (*word == "-cl-kernel-arg-info") {
      options.describe_arguments = true;
    } else if (const auto found = switches().find(*word); found != switches().end()) {
      flags.insert(flags.end(), found->second.begin(), found->second.end());
    } else {
      refuse(*word);
    }
  }
  return options;
}

BuildOptions BuildOptions::from_text(std::string_view text) {
  Words words(1);
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("\\\"") || text.substr(at).starts_with("\\ ")) {
      words.back() += text[++at];
    } else if (text[at] == '"') {
      quoted = !quoted;
    } else if (quoted || std::isspace(static_cast<unsigned char>(text[at])) == 0) {
      words.back() += text[at];
    } else {
      words.emplace_back();
    }
  }
  if (quoted) throw std::invalid_argument("a quote is not closed");
  std::erase(words, "");
  return from_words(words);
}

}  // namespace warpsim::opencl

#include "sim/cli/source/nvcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <stdexcept>

#include "isa/binary/tools.h"
#include "sim/cli/source/tokens.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/session/process.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// nvcc starts its stages through a shell, with each word in double quotes, where the first five keep their meaning. It
// also splits names at commas, and spoils apostrophes.
bool is_safe_for_nvcc(const std::string& word) { return word.find_first_of("$`\\\"\n,'") == std::string::npos; }

// A folder whose name nvcc would mishandle is reached through `link`.
std::string include_flag(const std::string& path, const std::string& link) {
  const std::string absolute = fs::absolute(path);
  if (is_safe_for_nvcc(absolute)) return "-I" + absolute;
  fs::create_directory_symlink(absolute, link);
  return "-I" + link;
}

// A file whose name nvcc would mishandle is reached through one that includes it or, where no #include could spell the
// name, through a copy.
Words input_words(const Source& source, const session::TemporaryFolder& folder) {
  const std::string path = fs::absolute(source.path);
  if (is_safe_for_nvcc(fs::weakly_canonical(path)) && is_safe_for_nvcc(path) && path.ends_with(".cu")) return {path};

  const std::string stand_in = folder.path() + "/source.cu";
  if (path.find_first_of("\"\n") == std::string::npos) {
    report::write_output(stand_in, [&](std::ostream& out) { out << "#include \"" << path << "\"\n"; });
    return {stand_in};
  }
  fs::copy_file(path, stand_in);
  return {include_flag(fs::path(path).parent_path(), folder.path() + "/beside"), stand_in};
}

std::string definition_flag(const std::string& definition) {
  if (definition.find_first_of("$`\\\n") != std::string::npos) {
    throw std::invalid_argument(
        fmt::format("-D {}: nvcc would hand $, ` or \\ to a shell; define it in the source", definition));
  }
  std::string flag = "-D";
  for (const char c : definition) flag += c == ',' ? "\\," : std::string(1, c);  // Or nvcc would split it there.
  return flag;
}

std::string find_nvcc(const Source& source) {
  if (const std::optional<std::string> nvcc = isa::binary::find_tool("nvcc")) return *nvcc;
  throw std::invalid_argument(source.path +
                              ": this needs NVIDIA's compiler, nvcc, which is not on PATH. scripts/install-cuda "
                              "installs it, with no need for root or a GPU");
}

bool names_target(const std::string& flag) {
  return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") || flag.starts_with("-gencode") ||
         flag.starts_with("--generate-code");
}

void compile(const Source& source, const session::TemporaryFolder& folder, const Words& output_flags) {
  source.check_include_folders();
  if (!is_safe_for_nvcc(folder.path()) || !is_safe_for_nvcc(fs::canonical(folder.path()))) {
    throw std::invalid_argument(
        "TMPDIR: nvcc cannot work in a folder whose path has a quote, a comma, $, ` or \\; set it to another");
  }
  Words argv{find_nvcc(source)};
  if (std::ranges::count(source.compiler_flags, "-G") == 0) argv.emplace_back("-lineinfo");  // -G has its own.
  if (std::ranges::none_of(source.compiler_flags, names_target)) argv.emplace_back("-arch=sm_90");
  if (source.max_registers != 0) argv.push_back(fmt::format("-maxrregcount={}", source.max_registers));
  for (const Words& words : {output_flags, input_words(source, folder)})
    argv.insert(argv.end(), words.begin(), words.end());
  for (const std::string& path : source.include_folders)
    argv.push_back(include_flag(path, fmt::format("{}/include{}", folder.path(), argv.size())));
  for (const std::string& definition : source.definitions) argv.push_back(definition_flag(definition));
  argv.insert(argv.end(), source.compiler_flags.begin(), source.compiler_flags.end());
  // nvcc writes its intermediate files under TMPDIR, so an interrupted one leaves none behind.
  const session::Process process{.argv = argv, .environment = {{"TMPDIR", folder.path()}}, .stdout_to_stderr = true};
  if (session::run_process(process).status != 0)
    throw std::invalid_argument(source.path + ": nvcc could not compile it");
}

}  // namespace

bool has_main(const std::string& text) {
  Tokens tokens(text);
  for (std::string_view last, token; !(token = tokens.next()).empty(); last = token) {
    if (last == "main" && token == "(") return true;
  }
  return false;
}

std::string compile_fat_binary(const Source& source) {
  const session::TemporaryFolder folder;
  const std::string output = folder.path() + "/kernels.fatbin";
  compile(source, folder, {"-fatbin", "-o", output});
  return config::read_file(output);
}

std::string compile_program(const Source& source, const session::TemporaryFolder& folder) {
  if (!source.fat_binary.empty() || !source.specialisations.empty())
    throw std::invalid_argument(source.path + ": its main is compiled and run, so it takes no --fatbin or --spec");
  const std::string name = fs::path(source.path).stem();
  std::string output = folder.path() + "/" + (is_safe_for_nvcc(name) ? name : "program") + ".out";
  compile(source, folder, {"-O2", "-Xcompiler=-g1", "-cudart", "shared", "-o", output});
  return output;
}

}  // namespace warpsim::cli

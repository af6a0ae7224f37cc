#include "sim/cli/source/nvcc.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "isa/binary/tools.h"
#include "sim/config/input.h"
#include "sim/session/process.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;

// nvcc starts its stages through a shell, with each word in double quotes, where these keep their meaning.
bool is_safe_for_nvcc(const std::string& word) { return word.find_first_of("$`\\\"\n") == std::string::npos; }

// A file whose name nvcc would mishandle is reached through one that includes it.
std::string input_file(const Source& source, const session::TemporaryFolder& folder) {
  std::string path = fs::absolute(source.path);
  if (is_safe_for_nvcc(fs::canonical(path)) && is_safe_for_nvcc(path) && path.ends_with(".cu")) return path;

  std::string stand_in = folder.path() + "/source.cu";
  if (path.find_first_of("\"\n") == std::string::npos) {
    std::ofstream(stand_in) << "#include \"" << path << "\"\n";
  } else {
    fs::copy_file(path, stand_in);
  }
  return stand_in;
}

std::string include_flag(const std::string& path, const std::string& link) {
  if (!fs::is_directory(path)) throw std::invalid_argument(fmt::format("-I {}: there is no such folder", path));
  if (is_safe_for_nvcc(path) && path.find(',') == std::string::npos) return "-I" + path;
  fs::create_directory_symlink(fs::absolute(path), link);
  return "-I" + link;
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

void compile(const Source& source, const session::TemporaryFolder& folder,
             const std::vector<std::string>& output_flags) {
  const std::optional<std::string> nvcc = isa::binary::find_tool("nvcc");
  if (!nvcc) {
    throw std::invalid_argument(source.path +
                                ": this needs NVIDIA's compiler, nvcc, which is not on PATH. scripts/install-cuda "
                                "installs it, with no need for root or a GPU");
  }
  // nvcc writes its intermediate files under TMPDIR, so an interrupted one leaves none behind.
  session::Process process{
      .argv = {*nvcc, "-lineinfo"}, .environment = {{"TMPDIR", folder.path()}}, .stdout_to_stderr = true};
  std::vector<std::string>& argv = process.argv;
  const auto names_target = [](const std::string& flag) {
    return flag.starts_with("-arch") || flag.starts_with("--gpu-architecture") || flag.starts_with("-gencode") ||
           flag.starts_with("--generate-code");
  };
  if (std::ranges::none_of(source.compiler_flags, names_target)) argv.emplace_back("-arch=sm_90");
  if (source.max_registers != 0) argv.push_back(fmt::format("-maxrregcount={}", source.max_registers));
  for (const std::string& path : source.include_folders)
    argv.push_back(include_flag(path, fmt::format("{}/include{}", folder.path(), argv.size())));
  for (const std::string& definition : source.definitions) argv.push_back(definition_flag(definition));
  argv.insert(argv.end(), output_flags.begin(), output_flags.end());
  argv.push_back(input_file(source, folder));
  argv.insert(argv.end(), source.compiler_flags.begin(), source.compiler_flags.end());
  if (session::run_process(process).status != 0)
    throw std::invalid_argument(source.path + ": nvcc could not compile it");
}

}  // namespace

bool has_main(const std::string& text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto past = [&](std::string_view end, size_t from) {
    return std::min(text.find(end, from), text.size()) + end.size();
  };
  for (size_t i = 0; i < text.size();) {
    const std::string_view rest = std::string_view(text).substr(i);
    const auto word = static_cast<size_t>(std::ranges::find_if_not(rest, in_name) - rest.begin());
    if (rest.substr(0, word) == "main" && config::trim(rest.substr(word)).starts_with('(')) return true;
    if (rest.starts_with("//")) {
      i = past("\n", i);
    } else if (rest.starts_with("/*")) {
      i = past("*/", i + 2);
    } else if (rest.starts_with('"')) {
      i = std::min(past("\"", i + 1), past("\n", i));
    } else {
      i += std::max<size_t>(word, 1);
    }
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
  const std::string name = fs::path(source.path).stem();
  std::string output = folder.path() + "/" + (is_safe_for_nvcc(name) ? name : "program") + ".out";
  compile(source, folder, {"-O2", "-Xcompiler=-g1", "-cudart", "shared", "-o", output});
  return output;
}

}  // namespace warpsim::cli

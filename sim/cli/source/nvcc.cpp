#include "sim/cli/source/nvcc.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <iomanip>
#include <ostream>
#include <stdexcept>
#include <system_error>

#include "isa/binary/file.h"
#include "isa/binary/tools.h"
#include "sim/cli/source/tokens.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/session/process.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// nvcc starts its stages through a shell, and splits words at commas. So it is told no name of the user's: it works in
// a folder that it knows only as a descriptor, on a file that includes the source, and the host's preprocessor reads
// the folders and macros from a response file.
class Workshop {
 public:
  Workshop(const Source& source, const session::TemporaryFolder& folder)
      : path_(folder.path()), folder_(open(path_.c_str(), O_DIRECTORY | O_CLOEXEC)) {
    const fs::path path = fs::absolute(source.path);
    const std::string included = spell(path, "kernels.cu");
    Words options;
    if (included != path) options = {"-iquote", spell(path.parent_path(), "beside")};
    for (const std::string& headers : source.include_folders)
      options.push_back("-I" + spell(fs::absolute(headers), fmt::format("include{}", options.size())));
    for (const std::string& definition : source.definitions) options.push_back("-D" + definition);
    report::write_output(path_ / "options", [&](std::ostream& out) {
      for (const std::string& option : options) out << std::quoted(option) << '\n';
    });

    // Runs must repeat, and nvcc makes the symbols of unnamed namespaces from its input's real path and first external
    // function, or else the time. So the input is nameless, and starts with one.
    if (!input_.write(
            fmt::format("#line 1 \"<command-line>\"\nvoid warpsim_source() {{}}\n#include \"{}\"\n", included)))
      throw std::system_error(errno, std::generic_category(), "passing the source to nvcc");
    fs::create_symlink(isa::binary::tool_file(1), path_ / "source.cu");
  }

  // What nvcc calls a file of the folder.
  static std::string file(std::string_view name) { return fmt::format("{}/{}", isa::binary::tool_file(0), name); }
  static Words input_words() { return {"-Xcompiler", "@" + file("options"), file("source.cu")}; }
  [[nodiscard]] std::vector<int> descriptors() const { return {folder_.descriptor(), input_.descriptor()}; }

 private:
  // The path, or else a link to it if it cannot stand between quotes, as in an #include and in nvcc's PTX.
  [[nodiscard]] std::string spell(const std::string& path, const std::string& link) const {
    if (path.find_first_of("\"\r\n") == std::string::npos) return path;
    fs::create_symlink(path, path_ / link);
    return file(link);
  }

  fs::path path_;
  isa::binary::File folder_;
  isa::binary::File input_ = isa::binary::File::in_memory();
};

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

// Returns the path of what it made, in `folder`.
std::string compile(const Source& source, const session::TemporaryFolder& folder, const Words& output_flags) {
  source.check_include_folders();
  Words argv{find_nvcc(source), "-o", Workshop::file("compiled")};
  if (std::ranges::count(source.compiler_flags, "-G") == 0) argv.emplace_back("-lineinfo");  // -G has its own.
  if (std::ranges::none_of(source.compiler_flags, names_target)) argv.emplace_back("-arch=sm_90");
  if (source.max_registers != 0) argv.push_back(fmt::format("-maxrregcount={}", source.max_registers));
  for (const Words& words : {output_flags, Workshop::input_words(), source.compiler_flags})
    argv.insert(argv.end(), words.begin(), words.end());
  const Workshop workshop(source, folder);
  // nvcc writes its intermediate files under TMPDIR, so an interrupted one leaves none behind.
  const session::Process process{.argv = argv,
                                 .environment = {{"TMPDIR", Workshop::file(".")}},
                                 .stdout_to_stderr = true,
                                 .files = workshop.descriptors()};
  if (session::run_process(process).status != 0)
    throw std::invalid_argument(source.path + ": nvcc could not compile it");
  return folder.path() + "/compiled";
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
  return config::read_file(compile(source, folder, {"-fatbin"}));
}

std::string compile_program(const Source& source, const session::TemporaryFolder& folder) {
  if (!source.fat_binary.empty() || !source.specialisations.empty())
    throw std::invalid_argument(source.path + ": its main is compiled and run, so it takes no --fatbin or --spec");
  std::string output = fs::path(folder.path()) / fs::path(source.path).filename().replace_extension(".out");
  fs::rename(compile(source, folder, {"-O2", "-Xcompiler=-g1", "-cudart", "shared"}), output);
  return output;
}

}  // namespace warpsim::cli

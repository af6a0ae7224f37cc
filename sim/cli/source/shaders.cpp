#include "sim/cli/source/shaders.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <ostream>
#include <stdexcept>
#include <utility>

#include "isa/binary/cache.h"
#include "isa/binary/tools.h"
#include "isa/spirv/spirv.h"
#include "isa/spirv/statement.h"
#include "sim/cli/source/tokens.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/session/process.h"
#include "sim/session/temporary_folder.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// The stage that glslang takes an extension for, unless that is the compute stage.
std::optional<std::string_view> other_stage(const std::string& extension) {
  static const std::map<std::string_view, std::string_view> stages{{".vert", "vertex"},
                                                                   {".tesc", "tessellation control"},
                                                                   {".tese", "tessellation evaluation"},
                                                                   {".geom", "geometry"},
                                                                   {".frag", "fragment"},
                                                                   {".mesh", "mesh"},
                                                                   {".task", "task"},
                                                                   {".rgen", "ray generation"},
                                                                   {".rint", "ray intersection"},
                                                                   {".rahit", "ray any-hit"},
                                                                   {".rchit", "ray closest-hit"},
                                                                   {".rmiss", "ray miss"},
                                                                   {".rcall", "ray callable"}};
  const auto found = stages.find(extension);
  return found == stages.end() ? std::nullopt : std::optional(found->second);
}

std::string tool(std::string_view name, std::string_view package, const Source& source) {
  if (const std::optional<std::string> path = isa::binary::find_tool(name)) return *path;
  throw std::invalid_argument(
      fmt::format("{}: this needs {}, which is not on PATH. On Debian and Ubuntu it is in the package {}", source.path,
                  name, package));
}

// What must be known of a source before it is compiled.
struct Outline {
  explicit Outline(std::string_view text) {
    Tokens tokens(text);
    for (std::string_view last, token; !(token = tokens.next()).empty(); last = token) {
      if (!tokens.in_directive()) {
        note(token);
      } else if (last == "#" && token == "version" && body == 0) {
        body = std::min(text.find('\n', text.size() - tokens.rest().size()), text.size() - 1) + 1;
      }
    }
  }

  size_t body = 0;     // Where the line after GLSL's #version starts; 0 if there is none.
  Words declared;      // The words that are in no brackets.
  Words entry_points;  // HLSL's functions with [numthreads].

 private:
  void note(std::string_view token) {
    after_numthreads_ |= config::lower_case(token) == "numthreads";
    if (depth_ == 0 && is_word(token)) declared.emplace_back(token);
    if (depth_ == 0 && token == "(" && !declared.empty() && std::exchange(after_numthreads_, false))
      entry_points.push_back(declared.back());
    if (token == "(" || token == "[" || token == "{") ++depth_;
    if (token == ")" || token == "]" || token == "}") --depth_;
  }

  int depth_ = 0;
  bool after_numthreads_ = false;
};

// glslang stumbles on a byte-order mark, and has #include in GLSL only on request, so it gets a copy. That names the
// original, for messages and source lines.
std::string text_for_glslang(const std::string& text, size_t body, bool is_hlsl, std::string path) {
  std::ranges::replace_if(path, [](char c) { return c == '"' || c == '\n'; }, '?');
  const std::string_view head = std::string_view(text).substr(0, body);
  return fmt::format("{}{}\n#line {} \"{}\"\n{}\n", head,
                     is_hlsl ? "" : "\n#extension GL_GOOGLE_include_directive : enable",
                     std::ranges::count(head, '\n') + 1, path, text.substr(body));
}

// With no optimiser, glslang keeps every resource and every source line. The front end needs no legalising.
Words glslang_command(const Source& source, bool is_hlsl) {
  Words argv{tool("glslangValidator", "glslang-tools", source), "-V", "-S", "comp", "-g", "-Od", "--quiet"};
  if (std::ranges::count(source.compiler_flags, "--target-env") == 0)
    argv.insert(argv.end(), {"--target-env", "vulkan1.2"});
  // The GLSL options admit what OpenGL does: uniforms outside blocks, and blocks with no binding.
  const Words language = is_hlsl ? Words{"-D"} : Words{"-R", "--auto-map-bindings", "--auto-map-locations"};
  argv.insert(argv.end(), language.begin(), language.end());
  source.check_include_folders();
  for (const std::string& folder : source.include_folders) argv.push_back("-I" + folder);
  const std::string own_folder = fs::path(source.path).parent_path();
  // The last is searched first. The dot keeps an included file's name clear of any accent, which glslang would spoil.
  argv.push_back("-I" + (fs::path(own_folder) / ".").string());
  for (const std::string& definition : source.definitions) {
    argv.insert(argv.end(),
                {"--define-macro", definition.find('=') == std::string::npos ? definition + "=1" : definition});
  }
  argv.insert(argv.end(), source.compiler_flags.begin(), source.compiler_flags.end());
  return argv;
}

// Those that the launches name; or else `main`, if that is one; or else all.
Words hlsl_entry_points(const Source& source, const Outline& outline) {
  Words wanted = source.kernels;
  const bool has_main = std::ranges::count(outline.entry_points, "main") != 0;
  if (wanted.empty() || std::ranges::count(wanted, "") != 0) wanted = has_main ? Words{"main"} : outline.entry_points;
  if (wanted.empty()) {
    throw std::invalid_argument(source.path +
                                ": no function has [numthreads], and only compute shaders are simulated. If a macro or "
                                "an included file hides it, name the function with --kernel");
  }
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  return wanted;
}

std::string run_glslang(Words argv, const std::string& text) {
  const session::TemporaryFolder folder;
  const std::string input = folder.path() + "/shader";
  const std::string output = folder.path() + "/shader.spv";
  report::write_output(input, [&](std::ostream& out) { out << text; });
  argv.insert(argv.end(), {"-o", output, input});
  if (session::run_process({.argv = argv, .stdout_to_stderr = true}).status != 0)
    throw std::invalid_argument("glslang could not compile it");
  return config::read_file(output);
}

// glslang takes ten times as long to start as warpsim does.
std::string run_glslang_cached(const Words& argv, const std::string& text) {
  const std::string key = fmt::format("{} {}\n{}", isa::binary::version_of(argv[0]), fmt::join(argv, "\n"), text);
  if (std::optional<std::string> cached = isa::binary::read_cache(key)) return std::move(*cached);
  std::string bytes = run_glslang(argv, text);
  isa::binary::write_cache(key, bytes);
  return bytes;
}

// A module for each entry point.
std::vector<isa::spirv::Source> compile(const Source& source, bool is_hlsl, isa::spirv::Options& options) {
  const std::string text = config::read_text_file(source.path);
  const Outline outline(text);
  if (!is_hlsl && outline.body == 0 && std::ranges::count(source.compiler_flags, "--glsl-version") == 0)
    throw std::invalid_argument(source.path + ":1: GLSL starts with its version, such as `#version 450`");
  options.declared = outline.declared;
  options.compiler = "glslang";

  const std::string copy = text_for_glslang(text, outline.body, is_hlsl, source.path);
  const bool stands_alone = text.find("include") == std::string::npos && source.compiler_flags.empty();
  std::vector<isa::spirv::Source> modules;
  for (const std::string& entry : is_hlsl ? hlsl_entry_points(source, outline) : Words{"main"}) {
    Words argv = glslang_command(source, is_hlsl);
    argv.insert(argv.end(), {"-e", entry});
    std::string bytes = config::at_place(
        source.path, [&] { return stands_alone ? run_glslang_cached(argv, copy) : run_glslang(argv, copy); });
    // It makes an empty shader of a function that is not there. One that is there has a name like this.
    if (is_hlsl && bytes.find(fmt::format("@{}(", entry)) == std::string::npos) {
      if (std::ranges::count(source.kernels, entry) == 0) continue;
      throw std::invalid_argument(fmt::format("{}: no function is called '{}'{}", source.path, entry,
                                              config::did_you_mean(entry, outline.entry_points)));
    }
    modules.push_back({std::move(bytes), source.path});
  }
  return modules;
}

// By SPIR-V's own rules, and not Vulkan's, whose layouts depend on the device. spirv-val misreads the strings of a
// module in the other byte order, so it gets a copy in the host's.
void validate(const Source& source, const std::string& bytes) {
  const session::TemporaryFolder folder;
  const std::string copy = folder.path() + "/shader.spv";
  const std::vector<uint32_t> words = isa::spirv::read_words(bytes);
  report::write_output(
      copy, [&](std::ostream& out) { out.write(reinterpret_cast<const char*>(words.data()), std::ssize(bytes)); });
  const session::Process process{
      .argv = {tool("spirv-val", "spirv-tools", source), "--before-hlsl-legalization", "--skip-block-layout", copy},
      .stdout_to_stderr = true};
  if (run_process(process).status != 0)
    throw std::invalid_argument(source.path + ": spirv-val finds that it is not valid");
}

isa::spirv::Options options_of(const Source& source) {
  isa::spirv::Options options{.block = source.block};
  if (source.max_registers != 0) options.max_registers = source.max_registers;
  for (const std::string& text : source.specialisations) {
    const Words parts = config::split(text, '=');
    if (parts.size() != 2 || parts[0].empty()) {
      throw std::invalid_argument(
          fmt::format("--spec {}: expected a constant's name or id and its value, as in 0=64", text));
    }
    options.specialisations.emplace_back(parts[0], parts[1]);
  }
  return options;
}

}  // namespace

bool is_shader(const std::string& path) {
  const std::string extension = extension_of(path);
  return extension == ".comp" || extension == ".glsl" || extension == ".hlsl" || extension == ".spv" ||
         other_stage(extension);
}

std::unique_ptr<isa::Program> load_shaders(const Source& source) {
  const std::string extension = extension_of(source.path);
  isa::spirv::Options options = options_of(source);
  if (extension == ".spv") {
    const std::string bytes = config::read_file(source.path);
    std::unique_ptr<isa::Program> program = isa::spirv::parse({{bytes, source.path}}, options);
    validate(source, bytes);
    return program;
  }
  for (const std::string& ending : {extension, extension_of(fs::path(source.path).stem())}) {
    if (const auto stage = other_stage(ending)) {
      throw std::invalid_argument(
          fmt::format("{}: it is a {} shader; only compute shaders are simulated", source.path, *stage));
    }
  }
  const std::vector<isa::spirv::Source> modules = compile(source, extension == ".hlsl", options);
  return isa::spirv::parse(modules, options);
}

}  // namespace warpsim::cli

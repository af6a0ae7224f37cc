#include "sim/cli/sweep_job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "isa/binary/cache.h"
#include "isa/binary/tools.h"
#include "sim/cli/launch/launch_file.h"
#include "sim/cli/source/nvcc.h"
#include "sim/cli/workload.h"
#include "sim/config/input.h"
#include "sim/report/file_name.h"
#include "sim/report/output_file.h"
#include "traces/capture/file.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using sweep::Paths;
using sweep::Words;

// No word holds a zero.
std::string joined(const Words& words) {
  return fmt::format("{}{}", fmt::join(words, std::string(1, '\0')), std::string(2, '\0'));
}

// What the environment adds to a compiler's flags and folders.
Words inherited_flags() {
  Words flags;
  for (const char* name : {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
    flags.push_back(isa::binary::environment(name));
  return flags;
}

// Another release of any of these may give other code.
std::string describe_tools() {
  Words tools{isa::binary::environment("NVCC_CCBIN")};
  for (const char* name : {"nvcc", "nvdisasm", "ptxas", "clang-19", "glslangValidator"})
    tools.push_back(sweep::stamp_of(isa::binary::find_tool(name).value_or("")));
  return joined(tools) + joined(inherited_flags());
}

sweep::Workload filled(sweep::Workload workload, const sweep::Variant& variant) {
  for (Words* words : {&workload.words, &workload.overrides, &workload.reads}) {
    for (std::string& word : *words) word = variant.filled(word);
  }
  for (auto& [name, value] : workload.environment) value = variant.filled(value);
  workload.input = variant.filled(workload.input);
  return workload;
}

Words take(Arguments& arguments, const std::string& name) {
  const auto entry = arguments.values.extract(name);
  return entry.empty() ? Words{} : entry.mapped();
}

Arguments arguments_of(const sweep::Workload& workload) {
  Arguments arguments = parse_command_line(workload.words, workload_options());
  for (const char* name : {"--gpu", "--set", "--json", "--threads"}) {
    if (arguments.has(name))
      throw std::invalid_argument(
          fmt::format("{} is for the whole sweep; a study says `gpu` and parameters under [set]", name));
  }
  const Arguments overrides = parse_command_line(workload.overrides, workload_options());
  for (const OptionGroup& group : workload_options()) {
    for (const Option& option : group.options) {
      if (!overrides.has(option.name)) continue;
      Words& values = arguments.values[std::string(option.name)];
      if (!option.repeatable) values.clear();
      std::ranges::copy(overrides.all(option.name), std::back_inserter(values));
    }
  }
  if (arguments.operands.empty() && arguments.passed_on.empty())
    throw std::invalid_argument("it names no file and no program");
  return arguments;
}

// A launch that has both a grid and a block keeps its number of threads when the block is varied.
void resize_blocks(const std::string& from, const std::string& to, Arguments& arguments) {
  LaunchPlan launch{.grid = parse_shape(arguments.all("--grid").front()), .block = parse_shape(from)};
  launch.resize_blocks(parse_shape(to));
  arguments.values["--grid"] = {fmt::format("{},{},{}", launch.grid.x, launch.grid.y, launch.grid.z)};
}

// A varied shape takes the place of the workload's own, by CUDA's name for it or by OpenCL's.
void set_option(const std::string& key, const std::string& value, const sweep::Variant& variant, Arguments& arguments) {
  static const std::map<std::string, std::string> others{
      {"block", "local"}, {"local", "block"}, {"grid", "global"}, {"global", "grid"}};
  if (const auto other = others.find(key); other != others.end() && variant.find(other->second) == nullptr) {
    if (Words own = take(arguments, "--" + other->second); !own.empty()) arguments.values["--" + key] = std::move(own);
  }
  const bool keeps_threads = (key == "block" || key == "local") && variant.find("grid") == nullptr;
  if (keeps_threads && arguments.has("--grid") && arguments.has("--" + key))
    resize_blocks(arguments.all("--" + key).front(), value, arguments);
  arguments.values["--" + key] = {value};
}

void lay_over(const sweep::Variant& variant, Arguments& arguments) {
  for (const sweep::Setting& setting : variant.settings) {
    const sweep::KeyKind kind = sweep::kind_of(setting.key);
    if (kind == sweep::KeyKind::definition && !arguments.operands.empty()) {
      const std::string name = setting.key.substr(sweep::definition_prefix.size());
      Words& definitions = arguments.values["-D"];
      std::erase_if(definitions, [&](const std::string& text) { return text.substr(0, text.find('=')) == name; });
      definitions.push_back(name + "=" + variant.filled(setting.value));
    } else if (kind == sweep::KeyKind::definition) {
      throw std::invalid_argument(
          fmt::format("{} needs the source: give the .cu file, not the compiled program", setting.key));
    } else if (kind == sweep::KeyKind::option && !arguments.operands.empty() && !is_whole_program(arguments)) {
      set_option(setting.key, variant.filled(setting.value), variant, arguments);
    } else if (setting.key == "max-registers" && !arguments.operands.empty()) {
      arguments.values["--max-registers"] = {setting.value};
    }
  }
}

// The file in "FILE" or "N=FILE", if there is one, as an absolute path.
void make_absolute(std::string& value, size_t start, const std::string& folder, Paths& files) {
  const std::string path = sweep::path_from(folder, value.substr(start));
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return;
  value.replace(start, std::string::npos, path);
  files.insert(path);
}

}  // namespace

Words words_of_options(const Arguments& arguments) {
  Words words;
  for (const auto& [option, values] : arguments.values) {
    for (const std::string& value : values)
      words.push_back(fmt::format("{}{}{}", option, option.starts_with("--") && !value.empty() ? "=" : "", value));
  }
  return words;
}

class JobMaker::Draft {
 public:
  Draft(JobMaker& maker, const sweep::Workload& workload, const sweep::Variant& variant)
      : maker_(maker),
        workload_(filled(workload, variant)),
        arguments_(arguments_of(workload_)),
        files_(sweep::own_build()) {
    for (std::string& path : arguments_.operands) path = sweep::path_from(workload_.folder, path);
    lay_over(variant, arguments_);
    for (const sweep::Setting& setting : variant.settings) check_use(setting, workload);
  }

  sweep::Job finish() {
    const Simulation simulation(with_no_outputs());
    job_.code = arguments_.text("--code").value_or("auto");
    take(arguments_, "--code");
    job_.environment = workload_.environment;
    if (arguments_.operands.empty()) {
      static_cast<void>(Workload(simulation));  // Refuses the options that are for kernels.
      add_program();
    } else {
      Source source = read_source();
      is_whole_program(arguments_) ? add_main(source) : add_kernels(source);
    }
    job_.digest = sweep::digest(joined(job_.command) + joined(job_.outputs) + joined({job_.folder, job_.input}) +
                                fmt::format("{}{}", job_.environment, inherited_) + maker_.tools_ +
                                maker_.fingerprints_.digest_of(files_));
    job_.stamps = maker_.fingerprints_.stamps_of(files_);
    maker_.inputs_.insert(files_.begin(), files_.end());
    return std::move(job_);
  }

 private:
  // A program chooses its own launches' shapes, though it may be told what to choose.
  void check_use(const sweep::Setting& setting, const sweep::Workload& unfilled) const {
    if (sweep::kind_of(setting.key) != sweep::KeyKind::option || arguments_.has("--" + setting.key) ||
        unfilled.mentions(setting.placeholder()))
      return;
    throw std::invalid_argument(fmt::format(
        "a whole program chooses its own {0}. Pass {{{0}}} to it, as an argument or with -D, or sweep a capture of it",
        setting.key));
  }

  // Moves the options that name outputs to the job, which writes them in each point's folder.
  Arguments with_no_outputs() {
    const auto add = [&](const std::string& start, const fs::path& path) {
      job_.outputs.insert(job_.outputs.end(), {start, path.filename()});
    };
    for (const std::string& saving : take(arguments_, "--save")) {
      const size_t path = saving.find('=') + 1;
      add("--save=" + saving.substr(0, path), saving.substr(path));
    }
    const Words folder = take(arguments_, "--capture-to");
    if (arguments_.has("--capture")) add("--capture-to=", folder.empty() ? "" : folder.front());
    for (const OptionGroup& group : simulation_options()) {
      for (const Option& option : group.options) {
        if (option.output != nullptr && arguments_.has(option.name))
          add(std::string(option.name) + "=", take(arguments_, std::string(option.name)).front());
      }
    }
    return arguments_;
  }

  void set_command(const std::string& name) {
    job_.command = words_of_options(arguments_);
    job_.command.insert(job_.command.begin(), name);
    job_.command.insert(job_.command.end(), arguments_.operands.begin(), arguments_.operands.end());
    if (!arguments_.passed_on.empty()) job_.command.emplace_back("--");
    job_.command.insert(job_.command.end(), arguments_.passed_on.begin(), arguments_.passed_on.end());
  }

  // `code` is the program's own files.
  void add_execution(const Paths& code) {
    job_.has_routes = true;
    job_.folder = workload_.folder;
    job_.sweep_outputs = maker_.outputs_;
    job_.data = sweep::data_files(workload_, arguments_.passed_on, code, maker_.outputs_);
    inherited_ = sweep::variables_named_in(arguments_.passed_on, code);
    if (!workload_.input.empty()) job_.input = sweep::path_from(workload_.folder, workload_.input);
    files_.insert(job_.data.files.begin(), job_.data.files.end());
  }

  void add_program() {
    const std::string program = sweep::find_program(arguments_.passed_on.front(), workload_.folder);
    add_execution({program});
    Paths& libraries = maker_.programs_[program];
    if (libraries.empty()) libraries = sweep::with_libraries(program);
    files_.insert(libraries.begin(), libraries.end());
    set_command("exec");
  }

  Source read_source() {
    for (std::string& folder : arguments_.values["-I"]) folder = sweep::path_from(workload_.folder, folder);
    if (arguments_.all("-I").empty()) take(arguments_, "-I");
    const std::string& path = arguments_.file();
    Plan plan = is_launch_file(path) ? read_launch_file(path) : Plan{.source = {.path = path}};
    plan.source.add_options(arguments_);
    files_.insert({path, plan.source.path});
    files_.insert(plan.input_files.begin(), plan.input_files.end());
    for (const Expectation& expectation : plan.expectations) {
      if (!expectation.data.file.empty()) files_.insert(expectation.data.file);
    }
    return plan.source;
  }

  [[nodiscard]] Paths sources_of(const Source& source) const {
    Words flags = inherited_flags();
    for (const Words* more : {&source.compiler_flags, &source.definitions})
      flags.insert(flags.end(), more->begin(), more->end());
    return sweep::source_files(source.path, source.include_folders, flags, workload_.folder, maker_.outputs_);
  }

  // `compile` returns the product's bytes.
  void add_build(const Source& source, const std::string& extension, const std::function<std::string()>& compile) {
    const Paths sources = sources_of(source);
    const std::string name = report::file_name_from(fs::path(source.path).stem().string());
    const std::string key = sweep::digest(
        joined(source.include_folders) + joined(source.definitions) + joined(source.compiler_flags) +
        joined({source.path, extension, std::to_string(source.max_registers), std::string(report::version())}) +
        maker_.tools_ + maker_.fingerprints_.digest_of(sources));
    job_.build = {.product = fmt::format("{0}/builds/{1}-{2}/{1}{3}", maker_.folder_, name, key, extension),
                  .compile_to =
                      [compile, folder = workload_.folder](const std::string& path) {
                        fs::current_path(folder);
                        report::write_output(path, [&](std::ostream& out) { out << compile(); });
                        fs::permissions(path, fs::perms::owner_exec, fs::perm_options::add);
                      },
                  .stamps = maker_.fingerprints_.stamps_of(sources)};
    maker_.inputs_.insert(sources.begin(), sources.end());
  }

  void add_main(const Source& source) {
    add_execution(sources_of(source));
    add_build(source, ".out", [source] {
      const session::TemporaryFolder folder;
      return config::read_file(compile_program(source, folder));
    });
    for (const Option& option : source_options().options) take(arguments_, std::string(option.name));
    arguments_.operands.clear();
    arguments_.passed_on.insert(arguments_.passed_on.begin(), job_.build.product);
    set_command("exec");
  }

  void add_kernels(const Source& source) {
    for (const char* option : {"--arg", "--expect"}) {
      if (!arguments_.has(option)) continue;
      for (std::string& value : arguments_.values[option])
        make_absolute(value, option == std::string_view("--arg") ? 0 : value.find('=') + 1, workload_.folder, files_);
    }
    const std::string extension = extension_of(source.path);
    job_.has_routes =
        extension == ".cu" || extension == ".cl" || extension == ".ptx" || extension == capture::file_extension;
    if (extension == ".cu") {
      add_build(source, ".fatbin", [source] { return compile_fat_binary(source); });
      arguments_.values["--fatbin"] = {job_.build.product};
    } else if (extension != ".ptx" && extension != capture::file_extension) {
      files_.merge(sources_of(source));
    }
    set_command("run");
  }

  JobMaker& maker_;
  sweep::Workload workload_;
  Arguments arguments_;
  Paths files_;
  std::set<std::string> inherited_;  // The variables that a program may read.
  sweep::Job job_;
};

JobMaker::JobMaker(std::string folder, Paths outputs)
    : folder_(std::move(folder)), outputs_(std::move(outputs)), tools_(describe_tools()) {}

std::shared_ptr<const sweep::Job> JobMaker::job_for(const sweep::Workload& workload, const sweep::Variant& variant) {
  Words key{workload.name};
  for (const sweep::Setting& setting : variant.settings) {
    const sweep::KeyKind kind = sweep::kind_of(setting.key);
    const bool is_hardware = kind == sweep::KeyKind::gpu || kind == sweep::KeyKind::parameter;
    if (!is_hardware || workload.mentions(setting.placeholder()))
      key.push_back(setting.key + "=" + variant.filled(setting.value));
  }
  std::shared_ptr<const sweep::Job>& job = jobs_[joined(key)];
  const auto make = [&] { return std::make_shared<sweep::Job>(Draft(*this, workload, variant).finish()); };
  if (!job) job = workload.place.empty() ? make() : config::at_place(workload.place, make);
  return job;
}

}  // namespace warpsim::cli

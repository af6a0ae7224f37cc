// `warpsim sweep`: workloads on many GPUs, from the command line or a study file, as tables and plots.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ostream>
#include <stdexcept>

#include "sim/cli/command.h"
#include "sim/cli/source/source.h"
#include "sim/cli/sweep_job.h"
#include "sim/cli/workload.h"
#include "sim/config/config.h"
#include "sim/config/input.h"
#include "sim/report/output_file.h"
#include "sim/report/wording.h"
#include "sim/sweep/plots.h"
#include "sim/sweep/slurm.h"
#include "sim/sweep/tables.h"

namespace warpsim::cli {
namespace {

namespace fs = std::filesystem;
using sweep::Setting;
using sweep::Words;

constexpr uint64_t most_at_once = 100'000;

// With no links in it, if it can be reached.
std::string absolute(const std::string& path) {
  std::error_code unreachable;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unreachable);
  return sweep::path_from(fs::current_path(), unreachable ? path : real.string());
}

std::vector<OptionGroup> own_options() {
  return {
      {"The sweep (a KEY is a parameter, gpu, block, grid, shared, max-registers, define.MACRO, or NAME for {NAME})",
       {{"--vary", "KEY=VALUES", "A list or ranges: 1,2,4 or 1..4 or 8..64:8 or 16KiB..256KiB:x2", true},
        {"--gpu", "NAME|FILE", "A preset or a TOML file (default: h100)"},
        {"--set", "KEY=VALUE", "The same for every point", true},
        {"--baseline", "NAME|KEY=VALUE", "What speed-ups are over (default: the first of each)", true},
        {"--only", "NAME[,NAME]", "Only these of a study's workloads", true},
        {"--input", "FILE", "The program's standard input"},
        {"--reads", "PATH", "A file or folder that the program reads, though no argument names it", true}}},
      {"What it writes (by default, in its folder)",
       {{"--folder", "FOLDER", "Its own, where points are saved (default: the CSV's or study's name, .sweep)"},
        {"--csv", "FILE", "A row for each point and launch; - is standard output"},
        {"--totals", "FILE", "CSV with a row for each point, with speed-ups and their geometric means"},
        {"--html", "FILE", "A page of plots"},
        {"--plot", "COLUMN", "Plot this column of the totals too", true},
        {"--json", "FILE", "Each point's outcome and folder"},
        {"--quiet", "", "Print no table and no progress"}}},
      {"How it runs",
       {{"--jobs", "N", "Points at a time (default: enough to use every core)"},
        {"--threads", "N", "Host threads for each point"},
        {"--fresh", "", "Run every point again, saved or not"},
        {"--slurm", "", "Run the points as a Slurm job array, and wait for it"},
        {"--sbatch", "OPTION", "Pass it to sbatch, as in --sbatch=--partition=long", true},
        {sweep::array_option, "FILE", "What each element of that array runs"}}}};
}

// Those of `run`, which each point is given.
std::vector<OptionGroup> point_options() {
  std::vector<OptionGroup> groups = workload_options();
  for (OptionGroup& group : groups) {
    for (const OptionGroup& own : own_options()) {
      std::erase_if(group.options, [&](const Option& option) {
        return std::ranges::count(own.options, option.name, &Option::name) != 0;
      });
    }
  }
  std::erase_if(groups, [](const OptionGroup& group) { return group.options.empty(); });
  return groups;
}

// The file in `-- ./program < FILE`, which each point then reads from its start. Empty if there is none.
std::string redirected_input() {
  std::error_code absent;
  const fs::path path = fs::canonical("/dev/stdin", absent);
  return fs::is_regular_file(path, absent) ? path : "";
}

sweep::Study study_of_files(const Arguments& arguments) {
  if (arguments.operands.empty() && arguments.passed_on.empty())
    throw std::invalid_argument("name a file to run, a study file, or a program after --; --help has examples");
  sweep::Study study;
  const auto add = [&](const fs::path& named, Words words) {
    const auto same_stem = [&](const fs::path& other) { return other.stem() == named.stem(); };
    const std::string name = std::ranges::count_if(arguments.operands, same_stem) > 1 ? named : named.stem();
    if (std::ranges::count(study.workloads, name, &sweep::Workload::name) != 0)
      throw std::invalid_argument(name + " is named twice");
    if (!arguments.passed_on.empty()) words.emplace_back("--");
    words.insert(words.end(), arguments.passed_on.begin(), arguments.passed_on.end());
    study.workloads.push_back(
        {.name = name, .words = words, .folder = fs::current_path(), .input = redirected_input()});
  };
  for (const std::string& path : arguments.operands) add(path, {path});
  if (arguments.operands.empty()) add(arguments.passed_on.front(), {});
  return study;
}

void add_to_workloads(const Arguments& arguments, sweep::Study& study) {
  Arguments passed;
  for (const OptionGroup& group : point_options()) {
    for (const Option& option : group.options) passed.values[std::string(option.name)] = arguments.all(option.name);
  }
  for (std::string& folder : passed.values["-I"]) folder = fs::absolute(folder);
  for (sweep::Workload& workload : study.workloads) {
    workload.overrides = words_of_options(passed);
    const auto located = [&](const std::string& path) {
      return workload.folder == fs::current_path() ? path : fs::absolute(path).string();
    };
    if (const std::optional<std::string> input = arguments.text("--input")) workload.input = located(*input);
    for (const std::string& path : arguments.all("--reads")) workload.reads.push_back(located(path));
  }
}

void add_settings(const Arguments& arguments, sweep::Study& study) {
  std::set<std::string> fixed;
  const auto fix = [&](const Setting& setting) {
    fixed.insert(setting.key);
    study.fix(setting);
  };
  if (const std::optional<std::string> gpu = arguments.text("--gpu")) fix({"--gpu", "gpu", *gpu});
  for (const std::string& text : arguments.all("--set")) fix(Setting::parse(text, "--set " + text));
  std::set<std::string> varied;
  for (const std::string& text : arguments.all("--vary")) {
    const Setting list = Setting::parse(text, "--vary " + text);
    if (!varied.insert(list.key).second)
      throw std::invalid_argument(fmt::format("{}: {} is varied twice", list.place, list.key));
    if (fixed.contains(list.key))
      throw std::invalid_argument(fmt::format("{}: {} is both set and varied", list.place, list.key));
    study.add_axis(sweep::Axis::of(list));
  }
  for (const std::string& text : arguments.all("--baseline")) {
    const std::string key = text.find('=') == std::string::npos ? std::string(sweep::configuration_key) + "=" : "";
    study.baseline.push_back(Setting::parse(key + text, "--baseline " + text));
  }
  for (const std::string& column : arguments.all("--plot")) study.plots.push_back({"--plot", "", column});
}

sweep::Study read_study(const Arguments& arguments) {
  const bool from_file = std::ranges::any_of(arguments.operands, sweep::is_study_file);
  if (from_file && (arguments.operands.size() > 1 || !arguments.passed_on.empty()))
    throw std::invalid_argument("a study file names its own workloads, so it goes with no other file and no program");
  sweep::Study study = from_file ? sweep::read_study_file(arguments.file()) : study_of_files(arguments);
  if (arguments.has("--only")) {
    config::at_place("--only", [&] {
      study.keep_only(config::split(fmt::to_string(fmt::join(arguments.all("--only"), ",")), ','));
    });
  }
  add_to_workloads(arguments, study);
  add_settings(arguments, study);
  return study;
}

// Where results go.
struct Outputs {
  Outputs(const Arguments& arguments, const sweep::Study& study) {
    fs::path name = arguments.text("--csv").value_or("");
    if (name.empty() || name == report::standard_output || name.string().starts_with("/dev/"))
      name = study.files.empty() ? "warpsim" : fs::path(study.files.back()).filename();
    folder = arguments.text("--folder").value_or(name.replace_extension(".sweep"));
    const auto path = [&](const char* option, const char* otherwise) {
      if (const std::optional<std::string> given = arguments.text(option)) named.push_back(*given);
      return arguments.text(option).value_or(fs::path(folder) / otherwise);
    };
    csv = path("--csv", "launches.csv");
    totals = path("--totals", "totals.csv");
    html = path("--html", "plots.html");
    json = path("--json", "sweep.json");
    if (std::ranges::count(named, report::standard_output) > 1)
      throw std::invalid_argument("only one output can go to - (standard output)");
  }

  // What is not to be taken for an input when it is merely come across. Anything else may be a header, and is kept.
  [[nodiscard]] sweep::Paths all() const {
    sweep::Paths paths;
    for (const char* part : {"points", "builds", "gpus", "slurm", "plots"}) paths.insert(absolute(folder + "/" + part));
    for (const std::string& path : {csv, totals, html, json}) {
      if (std::set<std::string>{".csv", ".html", ".json"}.contains(extension_of(path))) paths.insert(absolute(path));
    }
    return paths;
  }

  // Makes the folder.
  void prepare(Words keep) const {
    constexpr report::OutputFormat csv_output{"a sweep's table", "workload,(.*,)?status,error,"};
    const std::array<std::pair<std::string, report::OutputFormat>, 4> files{
        {{csv, csv_output}, {totals, csv_output}, {html, report::html_output}, {json, report::json_output}}};
    for (const auto& [path, format] : files) {
      if (!sweep::is_within(absolute(path), absolute(folder))) report::check_output_path(path, format, keep);
    }
    std::error_code error;
    fs::create_directories(fs::path(folder) / "plots", error);
    if (error)
      throw std::invalid_argument(fmt::format("{}: cannot make the sweep's folder: {}", folder, error.message()));
    for (const auto& [path, format] : files) {
      report::check_output_path(path, format, keep);
      keep.push_back(path);
    }
  }

  void write(const sweep::Summary& summary) const {
    report::write_output(csv, [&](std::ostream& out) { sweep::write_launches(summary, out); });
    report::write_output(totals, [&](std::ostream& out) { sweep::write_totals(summary, out); });
    report::write_output(json, [&](std::ostream& out) { sweep::write_json(summary, out); });
    const std::vector<sweep::Plot> plots = sweep::plots_of(summary);
    report::write_output(html, [&](std::ostream& out) { out << sweep::page_of(summary, plots); });
    for (const sweep::Plot& plot : plots)
      report::write_output(fmt::format("{}/plots/{}.svg", folder, plot.name),
                           [&](std::ostream& out) { out << plot.svg; });
  }

  std::string folder;
  std::string csv;
  std::string totals;
  std::string html;
  std::string json;
  Words named;  // Those that an option gave.
};

sweep::Manner manner_of(const Arguments& arguments, const Outputs& outputs) {
  if (arguments.has("--sbatch") && !arguments.has("--slurm")) throw std::invalid_argument("--sbatch needs --slurm");
  return {.folder = absolute(outputs.folder),
          .at_once = arguments.integer("--jobs", 1, most_at_once).value_or(0),
          .threads = arguments.integer("--threads", 1, 1024).value_or(0),
          .fresh = arguments.has("--fresh"),
          .quiet = arguments.has("--quiet"),
          .slurm = arguments.has("--slurm"),
          .sbatch_options = arguments.all("--sbatch")};
}

// Checks them too.
Words gpu_files(const sweep::Design& design) {
  std::set<std::string> names;
  for (const sweep::Variant& variant : design.variants) {
    const Setting* gpu = variant.find("gpu");
    if (gpu != nullptr && names.insert(gpu->value).second) config::Config::load(gpu->value);
  }
  return {names.begin(), names.end()};
}

void show(const sweep::Summary& summary, const Outputs& outputs, bool quiet) {
  constexpr size_t most_failures = 5;
  if (!quiet && summary.exit_status() != 2) {
    const size_t saved = summary.outcome.saved;
    fmt::print(
        std::ranges::count(outputs.named, report::standard_output) != 0 ? stderr : stdout,
        "\n{}\n{}Launches  {}\nTotals    {}\nPlots     {}, and each as SVG in {}/plots\n",
        sweep::to_text(sweep::overview_of(summary)),
        report::wrapped(fmt::format("{}{}", fmt::join(summary.notes(), " "),
                                    saved == 0 ? "" : fmt::format(" {} had been saved.", report::with_commas(saved))),
                        0, 100),
        outputs.csv, outputs.totals, outputs.html, outputs.folder);
    std::fflush(stdout);
  }
  const std::vector<size_t> failed = summary.failed_points();
  std::set<std::string> errors;
  for (const size_t point : failed) {
    const auto& [folder, result] = summary.outcome.points[point];
    if (errors.size() == most_failures || !errors.insert(result.error).second) continue;
    fmt::print(stderr, "warpsim: {}: {}\n", summary.design.label(point), result.error);
    if (!folder.empty() && fs::exists(folder)) fmt::print(stderr, "  see {}\n", fs::proximate(folder).string());
  }
  if (failed.size() > errors.size())
    fmt::print(stderr, "warpsim: {} failed in all\n", report::counted(failed.size(), "point"));
}

int run(const Arguments& arguments) {
  if (const std::optional<std::string> list = arguments.text(sweep::array_option)) {
    sweep::run_array_element(*list);
    return 0;
  }
  const sweep::Design design(read_study(arguments));
  sweep::check_columns(design);
  const Outputs outputs(arguments, design.study);
  const sweep::Manner manner = manner_of(arguments, outputs);

  JobMaker maker(manner.folder, outputs.all());
  std::vector<std::shared_ptr<const sweep::Job>> jobs;
  for (size_t point = 0; point < design.points(); ++point)
    jobs.push_back(maker.job_for(design.workload_of(point), design.variant_of(point)));
  Words keep = gpu_files(design);
  keep.insert(keep.end(), design.study.files.begin(), design.study.files.end());
  keep.insert(keep.end(), maker.inputs().begin(), maker.inputs().end());
  outputs.prepare(keep);

  const sweep::Summary summary(design, sweep::run_sweep(design, jobs, manner));
  outputs.write(summary);
  show(summary, outputs, manner.quiet);
  return summary.exit_status();
}

}  // namespace

Command sweep_command() {
  std::vector<OptionGroup> options = own_options();
  std::ranges::move(point_options(), std::back_inserter(options));
  return {.name = "sweep",
          .summary = "Run workloads on many variants of a GPU, and compare them in tables and plots",
          .usage = {"--vary KEY=VALUES ... [options] FILE... [what `run` takes]",
                    "--vary KEY=VALUES ... [options] -- PROGRAM [ARGUMENT...]", "STUDY.toml [options]"},
          .examples = {"--vary sm.count=1..16:x2 --csv sms.csv examples/reduction.toml",
                       "--vary l2.size=25MiB,50MiB --vary sm.scheduler=gto,lrr --csv l2.csv -- ./program input.txt",
                       "examples/studies/suite.toml --vary gpu=h100,h200"},
          .options = options,
          .run = run,
          .passes_words_on = true};
}

}  // namespace warpsim::cli

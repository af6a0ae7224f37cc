// Running one point, in its own folder, by a `warpsim run` or `warpsim exec` of its own.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "sim/sweep/inputs.h"

namespace warpsim::sweep {

// A compilation, which every point that needs it shares.
struct Build {
  std::string product;                                      // Its path, which depends on all that goes into it.
  std::function<void(const std::string& path)> compile_to;  // Called in a process of its own, whose stderr is kept.
  Stamps stamps;
};

// A workload, ready to run on any GPU.
struct Job {
  std::string digest;  // Of all that its outcome depends on, besides the GPU and the code route.
  Words command;       // What follows `warpsim`.
  Words outputs;       // More options, such as "--save=2=", each followed by the name of a file in the point's folder.
  std::string folder;  // The workload's, if it is a program, which then runs in a likeness of it.
  DataFiles data;
  std::string input;
  std::map<std::string, std::string> environment;
  Stamps stamps;  // Of every file in `digest`.
  Paths sweep_outputs;

  // Only planning needs the rest.
  bool has_routes = false;  // It takes --code.
  std::string code;         // The --code that it asks for.
  Build build;              // With no product if there is nothing to compile.
};

struct Task {
  std::string folder;  // Absolute. Its name depends on all that the outcome does.
  std::shared_ptr<const Job> job;
  Words options;  // The GPU, the code route and the threads.
};

// Both return at once if the work has been done. They change the process's folder and streams.
void run_build(const Build& build);
void run_task(const Task& task);

// What the compiler said, if the build has no product.
std::string failure_of(const Build& build);

}  // namespace warpsim::sweep

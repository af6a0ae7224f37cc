// Carries out a plan on a new device.
#pragma once

#include <memory>

#include "isa/program.h"
#include "sim/cli/launch/plan.h"
#include "sim/cli/simulation.h"
#include "sim/report/report.h"

namespace warpsim::cli {

// The whole plan is checked before anything is simulated. The launches are in the report even if this throws.
void run_plan(const Plan& plan, std::unique_ptr<isa::Program> program, const Simulation& simulation,
              report::Report& report);

}  // namespace warpsim::cli

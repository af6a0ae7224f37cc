// Which part of a run the recorders keep, as the --record options say.
#pragma once

#include <cstdint>
#include <optional>

#include "sim/gpu/observer.h"
#include "sim/session/selection.h"
#include "sim/session/settings.h"

namespace warpsim::traces {

inline constexpr std::string_view options_title = "Recordings";

struct Choice {
  // Throws std::invalid_argument.
  explicit Choice(const session::Settings& settings);

  [[nodiscard]] bool includes(const gpu::ObservedLaunch& launch) const {
    return launches.empty() || launches.contains(launch.index, launch.record.kernel);
  }

  session::Selection launches;
  std::optional<uint32_t> sm;
  uint64_t from = 0;  // Cycles since the launch's start.
  uint64_t until = UINT64_MAX / 2;
};

}  // namespace warpsim::traces

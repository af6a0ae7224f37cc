// CUDA's error codes, and how a call fails with one.
#pragma once

#include <stdexcept>
#include <string>

#include "sim/exec/fault.h"

namespace warpsim::cuda {

// Those that this runtime returns.
enum class Error : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  initialization = 3,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_channel_descriptor = 20,
  invalid_copy_direction = 21,
  invalid_filter_setting = 26,
  invalid_norm_setting = 27,
  device_unavailable = 46,
  missing_configuration = 52,
  invalid_device_function = 98,
  invalid_device = 101,
  unsupported_limit = 215,
  operating_system = 304,
  invalid_handle = 400,
  illegal_state = 401,
  not_ready = 600,
  illegal_address = 700,
  launch_out_of_resources = 701,
  peer_access_not_enabled = 705,
  assertion = 710,
  already_registered = 712,
  not_registered = 713,
  illegal_instruction = 715,
  misaligned_address = 716,
  launch_failure = 719,
  cooperative_launch_too_large = 720,
  not_permitted = 800,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unmatched = 903,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  capture_wrong_thread = 908,
  graph_update_failure = 910,
};

// As NVIDIA's runtime spells them, for any of its codes.
const char* name_of(Error error);
const char* description_of(Error error);

Error error_for(const exec::Fault& fault);

// Thrown inside a call to make it return `error`. A reason becomes a note in the report, as programs ignore codes.
struct Failure {
  Error error;
  std::string reason;
};

inline void require(bool condition, Error otherwise = Error::invalid_value, const char* reason = "") {
  if (!condition) throw Failure{otherwise, reason};
}

// What a pointer argument points to.
template <class T>
T& given(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

// Stores a result that the caller need not ask for.
template <class T, class Value>
void store_if_wanted(T* place, const Value& value) {
  if (place != nullptr) *place = value;
}

// Stops the run, for a real feature of CUDA that is not simulated.
struct Refusal : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

[[noreturn]] inline void refuse(const std::string& feature) { throw Refusal("warpsim does not simulate " + feature); }

}  // namespace warpsim::cuda

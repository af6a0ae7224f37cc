// The device's properties, from the configuration.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "isa/abi.h"
#include "isa/lanes.h"
#include "sim/config/device_parameters.h"
#include "sim/memory/request.h"
#include "sim/opencl/info.h"

// After error.h, which says which version to declare.
#include <CL/cl_ext.h>

namespace warpsim::opencl {
namespace {

using namespace config;
namespace sm = config::sm;
using Facts = std::map<cl_device_info, Info>;

Info number(uint64_t value) { return Info::of(static_cast<cl_uint>(value)); }
// A cl_ulong, a size_t or a bit field.
Info wide(uint64_t value) { return Info::of(value); }

Facts identity(const Config& config) {
  return {
      {CL_DEVICE_NAME, Info::text("warpsim " + config.name())},
      {CL_DEVICE_VENDOR, Info::text("warpsim")},
      {CL_DEVICE_VENDOR_ID, number(0)},
      {CL_DEVICE_TYPE, wide(CL_DEVICE_TYPE_GPU)},
      {CL_DEVICE_PLATFORM, Info::of(the_platform())},
      {CL_DEVICE_PROFILE, Info::text("FULL_PROFILE")},
      {CL_DEVICE_VERSION, Info::text("OpenCL 1.2 warpsim")},
      {CL_DEVICE_OPENCL_C_VERSION, Info::text("OpenCL C 1.2 ")},
      {CL_DRIVER_VERSION, Info::text(WARPSIM_VERSION)},
      {CL_DEVICE_EXTENSIONS,
       Info::text(fmt::format("{} cl_khr_icd cl_nv_device_attribute_query", language_extensions))},
      {CL_DEVICE_BUILT_IN_KERNELS, Info::text("")},
      {CL_DEVICE_AVAILABLE, number(CL_TRUE)},
      {CL_DEVICE_COMPILER_AVAILABLE, number(CL_TRUE)},
      {CL_DEVICE_LINKER_AVAILABLE, number(CL_TRUE)},
      {CL_DEVICE_REFERENCE_COUNT, number(1)},
      {CL_DEVICE_PARENT_DEVICE, Info::of<cl_device_id>(nullptr)},
      {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, number(0)},
      {CL_DEVICE_PARTITION_PROPERTIES, wide(0)},
      {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, wide(0)},
      {CL_DEVICE_PARTITION_TYPE, wide(0)},
  };
}

Facts execution(const Config& config) {
  constexpr uint64_t ieee =
      CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
  const uint64_t threads = config[block::max_threads];
  const auto side = [&](uint32_t most) { return std::min<size_t>(most, threads); };
  Facts facts{
      {CL_DEVICE_MAX_COMPUTE_UNITS, number(config[sm::count])},
      {CL_DEVICE_MAX_CLOCK_FREQUENCY, number(config[sm::clock])},
      {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, number(3)},
      {CL_DEVICE_MAX_WORK_ITEM_SIZES,
       Info::of(std::array{side(gpu::largest_block.x), side(gpu::largest_block.y), side(gpu::largest_block.z)})},
      {CL_DEVICE_MAX_WORK_GROUP_SIZE, wide(threads)},
      {CL_DEVICE_MAX_PARAMETER_SIZE, wide(4096)},
      {CL_DEVICE_PRINTF_BUFFER_SIZE, wide(1U << 20U)},  // The least that is allowed. There is no buffer, or limit.
      {CL_DEVICE_EXECUTION_CAPABILITIES, wide(CL_EXEC_KERNEL)},
      {CL_DEVICE_QUEUE_PROPERTIES, wide(Queue::known_properties)},
      {CL_DEVICE_PROFILING_TIMER_RESOLUTION, wide((1000 + config[sm::clock] - 1) / config[sm::clock])},
      {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, number(CL_TRUE)},
      {CL_DEVICE_HALF_FP_CONFIG, wide(ieee)},
      {CL_DEVICE_SINGLE_FP_CONFIG, wide(ieee | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)},
      {CL_DEVICE_DOUBLE_FP_CONFIG, wide(ieee)},
  };
  // The widths of all types, whose names are numbered in two runs.
  for (cl_device_info name = CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR; name <= CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE;
       ++name)
    facts[name] = number(1);
  for (cl_device_info name = CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR; name <= CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF; ++name)
    facts[name] = number(1);
  facts[CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF] = number(1);
  return facts;
}

Facts storage(const Runtime& runtime) {
  const Config& config = runtime.device.config();
  return {
      {CL_DEVICE_ADDRESS_BITS, number(64)},
      {CL_DEVICE_ENDIAN_LITTLE, number(CL_TRUE)},
      {CL_DEVICE_ERROR_CORRECTION_SUPPORT, number(CL_FALSE)},
      {CL_DEVICE_HOST_UNIFIED_MEMORY, number(CL_FALSE)},
      {CL_DEVICE_GLOBAL_MEM_SIZE, wide(config[dram::size])},
      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, wide(runtime.largest_buffer())},
      {CL_DEVICE_MEM_BASE_ADDR_ALIGN, number(8 * Buffer::alignment)},
      {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, number(Buffer::alignment)},
      {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, number(CL_READ_WRITE_CACHE)},
      {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, wide(config[l2::size])},
      {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, number(memory::line_bytes)},
      {CL_DEVICE_LOCAL_MEM_TYPE, number(CL_LOCAL)},
      {CL_DEVICE_LOCAL_MEM_SIZE, wide(config[shared::default_limit])},
      // The least that are allowed. Constants are in global memory, so neither is enforced.
      {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, wide(isa::abi::bank_bytes)},
      {CL_DEVICE_MAX_CONSTANT_ARGS, number(8)},
  };
}

// cl_nv_device_attribute_query, by which programs tune themselves for a GPU like this one.
Facts nvidia_attributes(const Config& config) {
  // Khronos's header lacks these.
  enum : cl_device_info { copy_engines = 0x4007, pci_bus, pci_slot, pci_domain };
  return {
      {CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, number(config[sm::compute_capability] / 10)},
      {CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, number(config[sm::compute_capability] % 10)},
      {CL_DEVICE_REGISTERS_PER_BLOCK_NV, number(config[sm::registers])},
      {CL_DEVICE_WARP_SIZE_NV, number(isa::warp_size)},
      {CL_DEVICE_GPU_OVERLAP_NV, number(CL_TRUE)},
      {CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, number(CL_FALSE)},
      {CL_DEVICE_INTEGRATED_MEMORY_NV, number(CL_FALSE)},
      {copy_engines, number(3)},
      {pci_bus, number(0)},
      {pci_slot, number(0)},
      {pci_domain, number(0)},
  };
}

Facts images() {
  Facts facts;
  for (const cl_device_info name :
       {CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_MAX_READ_IMAGE_ARGS, CL_DEVICE_MAX_WRITE_IMAGE_ARGS, CL_DEVICE_MAX_SAMPLERS})
    facts[name] = number(0);
  for (const cl_device_info name :
       {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_WIDTH,
        CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,
        CL_DEVICE_IMAGE_MAX_ARRAY_SIZE})
    facts[name] = wide(0);
  return facts;
}

Facts all_facts(const Runtime& runtime) {
  Facts facts = identity(runtime.device.config());
  facts.merge(execution(runtime.device.config()));
  facts.merge(storage(runtime));
  facts.merge(nvidia_attributes(runtime.device.config()));
  facts.merge(images());
  return facts;
}

}  // namespace

extern "C" {

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  return answer({capacity, value, size}, [&](Runtime& runtime) {
    static const Facts facts = all_facts(runtime);
    require_device(device);
    require(facts.contains(name));
    return facts.at(name);
  });
}

// The device supports no way of partitioning it, and so is never counted.
cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* /*properties*/, cl_uint /*capacity*/,
                          cl_device_id* /*devices*/, cl_uint* /*count*/) {
  return device == the_device() ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

cl_int clRetainDevice(cl_device_id device) { return device == the_device() ? CL_SUCCESS : CL_INVALID_DEVICE; }
cl_int clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }

}  // extern "C"
}  // namespace warpsim::opencl

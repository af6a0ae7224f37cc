// OpenCL C to PTX: clang compiles each source to LLVM's text, and then links, optimises and translates those with our
// built-in functions and libclc's. Whatever fails to compile or link is a CompileError.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "isa/program.h"
#include "sim/opencl/compiler/clang.h"
#include "sim/opencl/compiler/kernel_info.h"
#include "sim/opencl/compiler/options.h"

namespace warpsim::opencl {

// Those of the language that the compiler supports.
inline constexpr std::string_view language_extensions =
    "cl_khr_byte_addressable_store cl_khr_fp16 cl_khr_fp64 cl_khr_global_int32_base_atomics "
    "cl_khr_global_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics "
    "cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics";

struct Compiled {
  std::string object;  // LLVM's text.
  std::string warnings;
};

// A header that is in no file.
struct Header {
  std::string name;
  std::string text;
};

Compiled compile_file(const std::string& path, const BuildOptions& options);
// Messages call it program.cl. Its source lines name a copy in the user's cache, which reports can quote.
Compiled compile_text(std::string_view text, const BuildOptions& options, const std::vector<Header>& headers = {});

struct Executable {
  std::string ptx;
  std::vector<KernelInfo> kernels;
};

Executable link(const std::vector<std::string>& objects);

// Its kernels are the executable's, in the same order.
std::unique_ptr<isa::Program> load(const Executable& executable, uint32_t max_registers);

}  // namespace warpsim::opencl

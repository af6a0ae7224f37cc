// Steers the dynamic loader of every process under `warpsim exec` (see rtld-audit(7)). Unlike a search path, this wins
// over a program's RPATH, and unlike preloading, it costs nothing to a process that does not use CUDA.
// It runs in a namespace of its own before the program starts, so it uses the C library alone.
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

#include "sim/session/names.h"

namespace warpsim::cuda {
namespace {

using Path = std::array<char, PATH_MAX>;
using Message = std::array<char, 2 * PATH_MAX>;

struct ClosedLibrary {
  std::string_view prefix;
  const char* name;
};

// Each holds a runtime of its own and machine code for which there is no PTX.
constexpr std::array<ClosedLibrary, 12> closed_libraries{{{"libcublas", "cuBLAS"},
                                                          {"libcudnn", "cuDNN"},
                                                          {"libcufft", "cuFFT"},
                                                          {"libcurand", "cuRAND's host API"},
                                                          {"libcusolver", "cuSOLVER"},
                                                          {"libcusparse", "cuSPARSE"},
                                                          {"libcutensor", "cuTENSOR"},
                                                          {"libcupti", "CUPTI"},
                                                          {"libnccl", "NCCL"},
                                                          {"libnpp", "NPP"},
                                                          {"libnvinfer", "TensorRT"},
                                                          {"libnvjpeg", "nvJPEG"}}};

const char* file_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

bool is_driver(std::string_view file) { return file.starts_with("libcuda.so"); }

bool is_runtime(std::string_view file) { return file.starts_with("libcudart.so") || file.starts_with("libcudart-"); }

const char* path_of(const link_map& object) { return *object.l_name != '\0' ? object.l_name : program_invocation_name; }

template <class... Arguments>
[[noreturn]] void stop(const char* format, Arguments... arguments) {
  Message message{};
  std::snprintf(message.data(), message.size(), format, arguments...);
  const char* folder = std::getenv(warpsim::session::session_variable);
  Path path{};
  std::snprintf(path.data(), path.size(), "%s/%s", folder != nullptr ? folder : "", warpsim::session::refusal_file);
  if (std::FILE* file = folder != nullptr ? std::fopen(path.data(), "wx") : nullptr) {
    std::fputs(message.data(), file);
    std::fclose(file);
  } else {
    std::fprintf(stderr, "warpsim: %s\n", message.data());
  }
  _exit(2);
}

bool links_driver(const link_map& object) {
  const char* strings = nullptr;
  for (const auto* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_STRTAB) strings = std::bit_cast<const char*>(entry->d_un.d_ptr);
  }
  for (const auto* entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_NEEDED && is_driver(strings + entry->d_un.d_val)) return true;
  }
  return false;
}

bool main_has_started = false;

// cuBLAS brings in cuBLASLt, which looks for the driver as soon as it is loaded, and can do without. Both look again
// when they are first called, so a program that links them and never calls them can run.
bool can_do_without_driver(const link_map& user) {
  static bool has_looked = false;
  return !main_has_started && std::string_view(file_name(path_of(user))).starts_with("libcublasLt.so") &&
         !std::exchange(has_looked, true);
}

// Whatever reaches for NVIDIA's driver is going round our runtime.
[[noreturn]] void refuse_driver(const link_map& user) {
  const char* path = path_of(user);
  for (const auto& [prefix, name] : closed_libraries) {
    if (std::string_view(file_name(path)).starts_with(prefix)) {
      stop("%s: warpsim does not simulate %s, which is a closed library (%s)", program_invocation_name, name, path);
    }
  }
  if (links_driver(user)) stop("%s: warpsim does not simulate the driver API, and this links it (-lcuda)", path);
  stop(
      "%s: the CUDA runtime is linked statically, or the driver is opened by hand; link it again with "
      "`-cudart shared`, or in CMake with -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared",
      path);
}

// "libcudart.so.12.4.127" and a Python wheel's "libcudart-1a2b.so.12" are both 12. A bare link's is its target's.
int toolkit_of(const char* name) {
  constexpr int newest = 13;
  Path target{};
  const char* suffix = std::strstr(file_name(name), ".so.");
  if (suffix == nullptr && realpath(name, target.data()) != nullptr)
    suffix = std::strstr(file_name(target.data()), ".so.");
  return suffix == nullptr ? newest : static_cast<int>(std::strtol(suffix + std::strlen(".so."), nullptr, 10));
}

char* substitute_runtime(const char* name, const link_map& user) {
  static Path path{};
  static const int loaded = toolkit_of(name);
  if (toolkit_of(name) != loaded) {
    stop("%s: it needs %s, but toolkit %d's is loaded already; build everything with one toolkit", path_of(user), name,
         loaded);
  }
  Dl_info hook{};
  dladdr(&path, &hook);
  const auto folder_length = static_cast<int>(file_name(hook.dli_fname) - hook.dli_fname);
  std::snprintf(path.data(), path.size(), "%.*slibcudart.so.%d", folder_length, hook.dli_fname, loaded);
  if (access(path.data(), R_OK) != 0) stop("%s: it needs %s; build it with CUDA toolkit 12 or 13", path_of(user), name);
  return path.data();
}

}  // namespace
}  // namespace warpsim::cuda

extern "C" {

__attribute__((visibility("default"))) unsigned la_version(unsigned /*version*/) { return 1; }

__attribute__((visibility("default"))) void la_preinit(uintptr_t* /*cookie*/) {
  warpsim::cuda::main_has_started = true;
}

__attribute__((visibility("default"))) char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
  using namespace warpsim::cuda;
  const std::string_view file = file_name(name);
  const auto& user = *std::bit_cast<const link_map*>(*cookie);
  if (flag == LA_SER_ORIG && is_driver(file)) {
    if (can_do_without_driver(user)) return nullptr;
    refuse_driver(user);
  }
  if (flag == LA_SER_ORIG && is_runtime(file)) return substitute_runtime(name, user);
  return const_cast<char*>(name);  // NOLINT(cppcoreguidelines-pro-type-const-cast): the interface asks for it.
}

}  // extern "C"

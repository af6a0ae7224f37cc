warpsim_tests(cuda USES config)
find_package(nlohmann_json REQUIRED)
target_link_libraries(cuda_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cuda_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>"
                           RUNTIME_FOLDER="$<TARGET_FILE_DIR:cudart_13>" PROGRAM_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(cuda_test warpsim)

# Empty libraries with the names of NVIDIA's driver, of one that is closed, and of a program's own.
file(CONFIGURE OUTPUT empty.c CONTENT "void empty(void) {}\n")
foreach(name cuda cublas driver_user)
  add_library(stand_in_${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  set_target_properties(stand_in_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(cuda_test stand_in_${name})
endforeach()
target_link_libraries(stand_in_cublas PRIVATE -Wl,--no-as-needed stand_in_cuda)
target_link_libraries(stand_in_driver_user PRIVATE -Wl,--no-as-needed stand_in_cuda)

# As NVIDIA's does, this looks for the driver when it is loaded, and again when it is called.
file(CONFIGURE OUTPUT cublas_lt.c CONTENT [[
#include <dlfcn.h>
void* driver;
__attribute__((constructor)) void cublasLtCreate(void) { driver = dlopen("libcuda.so.1", RTLD_NOW); }
]])
file(CONFIGURE OUTPUT cublas_user.c CONTENT [[
void cublasLtCreate(void);
int main(int count, char** words) { if (count > 1 && words[1]) cublasLtCreate(); }
]])
add_library(cublasLt SHARED ${CMAKE_CURRENT_BINARY_DIR}/cublas_lt.c)
target_link_libraries(cublasLt PRIVATE ${CMAKE_DL_LIBS})
add_executable(cublas_user ${CMAKE_CURRENT_BINARY_DIR}/cublas_user.c)
set_target_properties(cublas_user PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(cublas_user PRIVATE cublasLt)
add_dependencies(cuda_test cublas_user)

# The programs need NVIDIA's compiler, of either toolkit. Without it, the tests that run them are skipped.
find_package(CUDAToolkit QUIET)
target_compile_definitions(cuda_test PRIVATE NVIDIA_RUNTIME="${CUDA_cudart_LIBRARY}")
if(NOT CUDAToolkit_NVCC_EXECUTABLE)
  return()
endif()

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/programs)
function(nvcc output)
  cmake_parse_arguments(arg "" "" "INPUTS;FLAGS" ${ARGN})
  add_custom_command(OUTPUT ${output} DEPENDS ${arg_INPUTS} ${sources}/check.h VERBATIM
                     COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -arch=sm_90 -lineinfo ${arg_INPUTS}
                             ${arg_FLAGS} -o ${output})
endfunction()

foreach(name main memory textures graphs kernels endings)
  nvcc(${name}.o INPUTS ${sources}/${name}.cu FLAGS -c -Wno-deprecated-declarations)
endforeach()
nvcc(streams.o INPUTS ${sources}/streams.cu FLAGS -c --default-stream per-thread)
nvcc(api INPUTS main.o memory.o textures.o streams.o graphs.o kernels.o FLAGS -cudart shared)
nvcc(endings INPUTS main.o endings.o FLAGS -cudart shared)
nvcc(endings_static INPUTS main.o endings.o FLAGS -cudart static)
nvcc(library.so INPUTS ${sources}/library.cu ${sources}/library_part.cu
     FLAGS -cudart shared -rdc=true -shared -Xcompiler -fPIC)
nvcc(nested INPUTS ${sources}/nested.cu FLAGS -cudart shared -rdc=true)
add_custom_target(cuda_test_programs DEPENDS api endings endings_static library.so nested)
add_dependencies(cuda_test cuda_test_programs)

warpsim_tests(cuda USES config)
find_package(nlohmann_json REQUIRED)
target_link_libraries(cuda_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(cuda_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>"
                           RUNTIME_FOLDER="$<TARGET_FILE_DIR:cudart_13>" PROGRAM_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(cuda_test warpsim)

# The programs need NVIDIA's compiler, of either toolkit. Without it, the tests that run them are skipped.
find_program(WARPSIM_NVCC nvcc)
if(NOT WARPSIM_NVCC)
  return()
endif()

set(sources ${CMAKE_CURRENT_SOURCE_DIR}/programs)
function(nvcc output)
  cmake_parse_arguments(arg "" "" "INPUTS;FLAGS" ${ARGN})
  add_custom_command(OUTPUT ${output} DEPENDS ${arg_INPUTS} ${sources}/check.h VERBATIM
                     COMMAND ${WARPSIM_NVCC} -std=c++17 -arch=sm_90 -lineinfo ${arg_INPUTS} ${arg_FLAGS} -o ${output})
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

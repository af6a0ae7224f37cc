cmake_minimum_required(VERSION 3.22)
project(warpsim VERSION 0.3.0 LANGUAGES C CXX)

option(WARPSIM_TESTS "Build the tests" ON)
option(WARPSIM_FUZZ "Add the libFuzzer programs, for scripts/fuzz" OFF)
option(WARPSIM_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Results must be bit-exact, so the compiler may not fuse a multiply with an add.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                    $<$<BOOL:${WARPSIM_WERROR}>:-Werror>)

add_compile_options(-fno-semantic-interposition)
# Clang 19 warns of a call inside libstdc++ 12's own std::stable_sort.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# Counting a mask's lanes is on every hot path. Wider vectors are chosen at run time, so one binary runs anywhere.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v2)
endif()

# For the folders on the path of every simulated instruction. Pairing narrow loads into vectors defeats the host's store
# forwarding on small records that were just written.
set(WARPSIM_MODEL_OPTIONS $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)

find_package(fmt REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # Before 12.2, <fmt/core.h> has fmt::format, and compiles much faster than <fmt/format.h> in Debian 12's release.
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(Threads REQUIRED)
include(cmake/folders.cmake)
include(cmake/precompiled.cmake)
warpsim_precompile(source_headers)
warpsim_precompile(model_headers)
target_compile_options(model_headers PRIVATE ${WARPSIM_MODEL_OPTIONS})

foreach(folder isa isa/passes isa/ptx isa/sass isa/binary isa/spirv sim/config sim/stats sim/exec sim/memory sim/sm
               sim/gpu sim/report sim/session sim/checks sim/advice sim/debug traces traces/capture sim/report/html sim/report/diff sim/sweep
               sim/cuda sim/opencl sim/cli sim/api)
  add_subdirectory(${folder})
endforeach()

# The features that register themselves, for everything that holds a simulated GPU.
add_library(warpsim_tools INTERFACE)
target_link_libraries(warpsim_tools INTERFACE warpsim_checks warpsim_advice warpsim_debug warpsim_traces warpsim_capture warpsim_html)

include(cmake/install.cmake)

if(WARPSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

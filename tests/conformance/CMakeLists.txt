warpsim_tests(conformance USES exec ptx binary)
# Making and hashing tens of millions of values takes too long unoptimised.
warpsim_file_options(-O1 suite.cpp inputs.cpp)

# The machine route needs the suite as ptxas compiles it.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_NVCC_EXECUTABLE)
  add_executable(write_conformance_ptx record/write_ptx.cpp suite.cpp inputs.cpp)
  target_include_directories(write_conformance_ptx PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(write_conformance_ptx PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  file(GLOB cases CONFIGURE_DEPENDS cases/*.txt)
  add_custom_command(
    OUTPUT suite.fatbin
    COMMAND write_conformance_ptx ${CMAKE_CURRENT_SOURCE_DIR} suite.ptx
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -w -Xptxas -suppress-sparse-mma-advisory-info
            -fatbin -arch=sm_90 suite.ptx -o suite.fatbin
    DEPENDS write_conformance_ptx ${cases}
    VERBATIM)
  target_sources(conformance_test PRIVATE suite.fatbin)
endif()
set_source_files_properties(conformance_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS SUITE_FAT_BINARY="${CMAKE_CURRENT_BINARY_DIR}/suite.fatbin")

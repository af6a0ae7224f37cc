warpsim_tests(checks USES checks config)
find_package(nlohmann_json REQUIRED)
target_link_libraries(checks_test PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(checks_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>"
                           CASES_PROGRAM="${CMAKE_CURRENT_BINARY_DIR}/cases")
add_dependencies(checks_test warpsim)

# Without NVIDIA's compiler, the tests that run these programs are skipped.
find_package(CUDAToolkit QUIET)
if(CUDAToolkit_NVCC_EXECUTABLE)
  file(GLOB sources CONFIGURE_DEPENDS programs/*)
  add_custom_command(OUTPUT cases DEPENDS ${sources} VERBATIM
                     COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -arch=sm_90 -lineinfo -Xcompiler=-g1 -cudart shared
                             ${CMAKE_CURRENT_SOURCE_DIR}/programs/main.cu -o cases)
  add_custom_target(checks_test_programs DEPENDS cases)
  add_dependencies(checks_test checks_test_programs)
endif()

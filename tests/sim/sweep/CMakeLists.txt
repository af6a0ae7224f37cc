warpsim_tests(sweep USES sweep)
target_compile_definitions(sweep_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>")
add_dependencies(sweep_test warpsim)

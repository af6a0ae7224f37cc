warpsim_tests(capture USES capture)
target_compile_definitions(capture_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>")
add_dependencies(capture_test warpsim)

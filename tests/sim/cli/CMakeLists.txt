warpsim_tests(cli USES report)
target_compile_definitions(cli_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>")
add_dependencies(cli_test warpsim)

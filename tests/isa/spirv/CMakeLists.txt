warpsim_tests(spirv USES config binary)
target_compile_definitions(spirv_test PRIVATE WARPSIM_PROGRAM="$<TARGET_FILE:warpsim>")
add_dependencies(spirv_test warpsim)

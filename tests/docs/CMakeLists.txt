warpsim_tests(docs USES config)
target_compile_definitions(docs_test PRIVATE WARPSIM_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(docs_test warpsim)

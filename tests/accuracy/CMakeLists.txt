warpsim_tests(accuracy USES config)
add_dependencies(accuracy_test warpsim)

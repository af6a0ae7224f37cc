warpsim_tests(install USES config)
target_compile_definitions(install_test PRIVATE WARPSIM_BUILD="${PROJECT_BINARY_DIR}")
add_dependencies(install_test product)

# The test builds this as a project of its own. Here it is only made known to the linter.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/main.cpp
            ${PROJECT_SOURCE_DIR}/examples/library/furthest_behind.cpp)
target_link_libraries(library_example PRIVATE warpsim::warpsim)

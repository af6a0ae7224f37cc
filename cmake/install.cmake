# What `cmake --install` and the Debian package hold. Everything is found from the program's own place, so the tree can
# be moved. The build folder has the same layout.
install(TARGETS warpsim DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsim DESTINATION lib)

include(cmake/manual.cmake)

add_custom_command(OUTPUT warpsim.1 COMMAND warpsim --man > warpsim.1 DEPENDS warpsim)
add_custom_target(product ALL DEPENDS warpsim.1 warpsim_library)
install(FILES ${PROJECT_BINARY_DIR}/warpsim.1 DESTINATION share/man/man1)
install(FILES packaging/warpsim.bash DESTINATION share/bash-completion/completions RENAME warpsim)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(warpsim-config-version.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS warpsim_library EXPORT warpsim DESTINATION lib)
install(EXPORT warpsim NAMESPACE warpsim:: FILE warpsim-config.cmake DESTINATION lib/cmake/warpsim)
install(FILES ${PROJECT_BINARY_DIR}/warpsim-config-version.cmake DESTINATION lib/cmake/warpsim)
foreach(folder isa sim/api sim/config sim/stats sim/exec sim/memory sim/sm sim/gpu)
  file(GLOB headers ${folder}/*.h)
  install(FILES ${headers} DESTINATION include/warpsim/${folder})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The warpsim developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Cycle-level GPU simulator")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Runs CUDA, PTX, OpenCL and compute shaders on a simulated GPU, and says what\nthey computed, how many cycles they took, and why.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-19, libclc-19, ocl-icd-libopencl1, glslang-tools, spirv-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++, cmake, python3")
set(CPACK_STRIP_FILES ON)
include(CPack)

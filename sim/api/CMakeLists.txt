warpsim_folder(api USES cli)

# It exports the model's interfaces too, so that a project can add policies of its own.
add_library(warpsim_library SHARED)
add_library(warpsim::warpsim ALIAS warpsim_library)
set_target_properties(warpsim_library PROPERTIES OUTPUT_NAME warpsim EXPORT_NAME warpsim
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_link_libraries(warpsim_library PRIVATE warpsim_api warpsim_tools)
target_link_options(warpsim_library PRIVATE LINKER:-Bsymbolic-functions,--no-undefined)
target_compile_features(warpsim_library INTERFACE cxx_std_20)
target_include_directories(warpsim_library INTERFACE
                           "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}>"
                           "$<INSTALL_INTERFACE:include/warpsim;include/warpsim/sim/api>")

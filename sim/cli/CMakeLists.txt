find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
warpsim_folder(cli SUBFOLDERS launch source USES session ptx opencl_compiler spirv diff sweep debug_console capture traces LIBRARIES Boost::program_options)

add_executable(warpsim main/main.cpp)
target_link_libraries(warpsim PRIVATE warpsim_cli warpsim_tools)
add_dependencies(warpsim warpsim_runtimes)

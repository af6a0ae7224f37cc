add_subdirectory(compiler)
find_path(OPENCL_HEADERS CL/cl_icd.h REQUIRED)
warpsim_folder(opencl USES session opencl_compiler SUBFOLDERS api)
target_include_directories(warpsim_opencl SYSTEM PRIVATE ${OPENCL_HEADERS})
set_source_files_properties(api/device.cpp PROPERTIES COMPILE_DEFINITIONS WARPSIM_VERSION="${PROJECT_VERSION}")

# The version script chooses what is exported.
set_target_properties(warpsim_opencl PROPERTIES CXX_VISIBILITY_PRESET default)
file(CONFIGURE OUTPUT icd.map
     CONTENT "{ global: clIcdGetPlatformIDsKHR; clGetExtensionFunctionAddress; clGetPlatformInfo; local: *; };\n")
add_library(opencl_icd MODULE)
set_target_properties(opencl_icd PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsim)
target_link_libraries(opencl_icd PRIVATE warpsim_opencl warpsim_tools)
target_link_options(opencl_icd PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/icd.map"
                    LINKER:-Bsymbolic,--no-undefined,--as-needed,-z,nodelete,--wrap=__cxa_atexit)
add_dependencies(warpsim_runtimes opencl_icd)

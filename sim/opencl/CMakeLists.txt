add_subdirectory(compiler)
find_path(OPENCL_HEADERS CL/cl_icd.h REQUIRED)
warpsim_folder(opencl USES session opencl_compiler SUBFOLDERS api)
target_include_directories(warpsim_opencl SYSTEM PRIVATE ${OPENCL_HEADERS})
set_source_files_properties(api/device.cpp PROPERTIES COMPILE_DEFINITIONS WARPSIM_VERSION="${PROJECT_VERSION}")

# The library's EXPORTS choose among its symbols, so none may be hidden beforehand.
set_target_properties(warpsim_opencl PROPERTIES CXX_VISIBILITY_PRESET default)
include(${PROJECT_SOURCE_DIR}/cmake/runtime_library.cmake)
add_library(opencl_icd MODULE)
set_target_properties(opencl_icd PROPERTIES PREFIX "")
target_link_libraries(opencl_icd PRIVATE warpsim_opencl)
warpsim_runtime_library(opencl_icd EXPORTS clIcdGetPlatformIDsKHR clGetExtensionFunctionAddress clGetPlatformInfo)
add_dependencies(warpsim_runtimes opencl_icd)

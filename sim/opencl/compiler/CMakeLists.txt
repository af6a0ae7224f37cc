warpsim_folder(opencl_compiler USES binary ptx config exec)

# Our built-in functions are compiled in as source, so that building needs no OpenCL compiler.
set(texts "")
foreach(name vectors device math conversions half)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS builtins/${name}.cl)
  file(READ builtins/${name}.cl text)
  string(APPEND texts "constexpr std::string_view ${name}_source = R\"cl(${text})cl\";\n")
endforeach()
file(CONFIGURE OUTPUT builtins.inc CONTENT "@texts@" @ONLY)
target_include_directories(warpsim_opencl_compiler PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

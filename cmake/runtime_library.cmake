include_guard()

# Links `target` as a library that programs load under `warpsim exec`. It exports only the symbols that match EXPORTS,
# under the symbol VERSION if there is one, and is never unloaded or destroyed (see sim/session/static_objects.cpp).
function(warpsim_runtime_library target)
  cmake_parse_arguments(arg "" "VERSION" "EXPORTS" ${ARGN})
  list(JOIN arg_EXPORTS "; " exports)
  file(CONFIGURE OUTPUT ${target}.map CONTENT "${arg_VERSION} { global: ${exports}; local: *; };\n")
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsim)
  target_link_libraries(${target} PRIVATE warpsim_tools)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${target}.map"
                      LINKER:-Bsymbolic,--no-undefined,--as-needed,-z,nodelete,--wrap=__cxa_atexit)
endfunction()

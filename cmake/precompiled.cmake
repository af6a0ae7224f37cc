# Headers that most files include are parsed once. Only GCC gets them, so that Clang still finds a missing #include.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# Makes `target`, from which others REUSE the common headers and any further ones that are given.
function(warpsim_precompile target)
  file(CONFIGURE OUTPUT ${target}.cpp CONTENT "")
  add_library(${target} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE fmt::fmt)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <bit> <chrono> <cmath> <filesystem> <fstream>
                            <functional> <map> <memory> <optional> <set> <span> <sstream> <unordered_map> <vector>
                            <fmt/core.h> ${ARGN})
endfunction()

# Gives the files further options. GCC would lose some of them on reading a header that was compiled without.
function(warpsim_file_options options)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${options}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()

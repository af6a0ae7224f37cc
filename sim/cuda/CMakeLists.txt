warpsim_folder(cuda USES session SUBFOLDERS api LIBRARIES Threads::Threads ${CMAKE_DL_LIBS})

# A function for each symbol in refused.txt, which stops the run with its name.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS refused.txt)
file(STRINGS refused.txt lines REGEX "^[^#]")
set(stubs "")
foreach(line ${lines})
  if(line MATCHES "^\\[(.*)\\]$")
    set(feature "${CMAKE_MATCH_1}")
  else()
    string(REGEX REPLACE "([^ ]+) ?" "Error \\1() { return call(refusal_of(\"${feature}\")); }\n" functions "${line}")
    string(APPEND stubs "${functions}")
  endif()
endforeach()
file(CONFIGURE OUTPUT refused.inc CONTENT "@stubs@" @ONLY)
target_include_directories(warpsim_cuda PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

include(${PROJECT_SOURCE_DIR}/cmake/runtime_library.cmake)
foreach(toolkit 12 13)
  add_library(cudart_${toolkit} SHARED toolkits/${toolkit}.cpp)
  set_target_properties(cudart_${toolkit} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${toolkit})
  target_link_libraries(cudart_${toolkit} PRIVATE warpsim_cuda)
  warpsim_runtime_library(cudart_${toolkit} VERSION libcudart.so.${toolkit} EXPORTS cuda* __cuda*)
endforeach()

add_library(loader_hook MODULE loader/hook.cpp)
set_target_properties(loader_hook PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/warpsim)
target_include_directories(loader_hook PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(loader_hook PRIVATE -fno-exceptions -fno-threadsafe-statics)
target_link_libraries(loader_hook PRIVATE ${CMAKE_DL_LIBS})
target_link_options(loader_hook PRIVATE LINKER:--as-needed)

add_custom_target(warpsim_runtimes DEPENDS cudart_12 cudart_13 loader_hook)

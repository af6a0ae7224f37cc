find_package(GTest REQUIRED)

# Tests are laid out as the source is. Each folder of them has a list of its own.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt isa/*/CMakeLists.txt sim/*/CMakeLists.txt
     sim/report/*/CMakeLists.txt traces/*/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

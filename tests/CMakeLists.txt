find_package(GTest REQUIRED)
warpsim_precompile(test_headers <gmock/gmock.h>)
set_target_properties(test_headers PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(test_headers PRIVATE -O0 -fPIE)  # As the test programs have.
target_link_libraries(test_headers PRIVATE GTest::gmock)

# Tests are laid out as the source is. Each folder of them has a list of its own.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt isa/*/CMakeLists.txt sim/*/CMakeLists.txt
     sim/report/*/CMakeLists.txt traces/*/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

find_package(tomlplusplus REQUIRED)
warpsim_folder(config LIBRARIES tomlplusplus::tomlplusplus)

# The presets are compiled in, so that the program needs no file beside it.
file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${presets})
set(rows "")
foreach(preset ${presets})
  get_filename_component(name ${preset} NAME_WLE)
  file(READ ${preset} text)
  string(APPEND rows "{\"${name}\", R\"toml(${text})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT presets.inc CONTENT "@rows@" @ONLY)
target_include_directories(warpsim_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

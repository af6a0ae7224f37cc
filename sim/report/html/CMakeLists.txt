warpsim_folder(html USES session)

# The files under web/ are compiled in, so that the program needs no file beside it.
set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${web} ${web}/*.html ${web}/*.css ${web}/*.js)
set(rows "")
foreach(name ${names})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${web}/${name})
  file(READ ${web}/${name} text)
  string(APPEND rows "{\"${name}\", R\"web(${text})web\"},\n")
endforeach()
file(CONFIGURE OUTPUT web_files.inc CONTENT "@rows@" @ONLY)
target_include_directories(warpsim_html PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

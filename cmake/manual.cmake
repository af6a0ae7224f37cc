# share/warpsim, which `warpsim examples` copies: the manual, the examples, and the source that they link to.
# All keep their places, so that the manual's commands and links hold among them.
set(items README.md CHANGELOG.md docs examples configs benchmarks/tuned benchmarks/workload.h traces/samples
          scripts/install-cuda scripts/install-conda-packages)

# Appends to `items` what the page links to, and so on for the pages among those.
function(warpsim_follow_links page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REPLACE "](" "<link>" text "${text}")  # An unmatched bracket would join a list's elements.
  string(REGEX MATCHALL "<link>[^)#:]+" links "${text}")
  foreach(link ${links})
    string(REPLACE "<link>" "${page}/../" path "${link}")
    cmake_path(NORMAL_PATH path)
    if(EXISTS ${PROJECT_SOURCE_DIR}/${path} AND NOT path IN_LIST items)
      list(APPEND items ${path})
      if(path MATCHES "\\.md$")
        warpsim_follow_links(${path})
      endif()
    endif()
  endforeach()
  set(items ${items} PARENT_SCOPE)
endfunction()
warpsim_follow_links(README.md)

# The build folder gets links. In sorted order a folder comes before what it holds, which is then already there.
set(share ${PROJECT_BINARY_DIR}/share/warpsim)
file(REMOVE_RECURSE ${share})
list(SORT items)
foreach(item ${items})
  if(EXISTS ${share}/${item})
    continue()
  endif()
  get_filename_component(parent share/warpsim/${item} DIRECTORY)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${item})
    install(DIRECTORY ${item} DESTINATION ${parent} USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
  elseif(item MATCHES ^scripts/)
    install(PROGRAMS ${item} DESTINATION ${parent})
  else()
    install(FILES ${item} DESTINATION ${parent})
  endif()
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${item} ${share}/${item} SYMBOLIC)
endforeach()

warpsim_folder(debug USES session)
add_subdirectory(console)

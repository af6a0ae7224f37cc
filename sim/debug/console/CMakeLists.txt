find_library(LIBEDIT edit REQUIRED)
warpsim_folder(debug_console USES debug LIBRARIES ${LIBEDIT})

find_library(XXHASH_LIBRARY xxhash REQUIRED)
warpsim_folder(capture USES session LIBRARIES ${XXHASH_LIBRARY})

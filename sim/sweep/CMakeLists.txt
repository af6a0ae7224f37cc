warpsim_folder(sweep USES session html LIBRARIES ${XXHASH_LIBRARY})

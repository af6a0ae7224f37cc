find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
warpsim_folder(binary USES isa ptx sass LIBRARIES ${ZSTD_LIBRARY} ${LZ4_LIBRARY})

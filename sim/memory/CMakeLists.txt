find_package(Boost REQUIRED)
warpsim_folder(memory USES config stats LIBRARIES Boost::headers SUBFOLDERS policies)

# Pairing narrow loads into vectors defeats the host's store forwarding on small records that were just written.
set(WARPSIM_MODEL_OPTIONS $<$<CONFIG:Release>:-O3> $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize> CACHE INTERNAL "")
target_compile_options(warpsim_memory PRIVATE ${WARPSIM_MODEL_OPTIONS})

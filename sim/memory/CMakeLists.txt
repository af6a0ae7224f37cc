find_package(Boost CONFIG REQUIRED)
warpsim_folder(memory USES config stats LIBRARIES Boost::headers SUBFOLDERS policies)
target_compile_options(warpsim_memory PRIVATE ${WARPSIM_MODEL_OPTIONS})

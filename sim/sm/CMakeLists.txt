warpsim_folder(sm USES exec memory SUBFOLDERS policies)
target_compile_options(warpsim_sm PRIVATE ${WARPSIM_MODEL_OPTIONS})

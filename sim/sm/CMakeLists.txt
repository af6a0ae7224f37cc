warpsim_folder(sm USES exec memory SUBFOLDERS policies)
target_compile_options(warpsim_sm PRIVATE "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>")

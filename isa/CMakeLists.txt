find_package(hwy REQUIRED)
warpsim_folder(isa SUBFOLDERS ops text LIBRARIES hwy::hwy)

# These let the compiler widen an operation's one-lane body to whole vectors. None of them changes a result.
target_compile_options(warpsim_isa PRIVATE -fno-trapping-math
                       "$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops;-fno-tree-loop-distribute-patterns>")

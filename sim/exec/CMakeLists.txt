warpsim_folder(exec USES isa)

# These let the compiler widen the sampler's loops over lanes. None of them changes a result.
set_source_files_properties(sampler.cpp PROPERTIES COMPILE_OPTIONS
                            "-fno-trapping-math;$<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic;-fpeel-loops>")

warpsim_folder(exec USES isa)

# These let the compiler widen the sampler's loops over lanes. Neither changes a result.
set_source_files_properties(sampler.cpp PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;$<$<NOT:$<CONFIG:Debug>>:-O3>")
target_compile_options(warpsim_exec PRIVATE ${WARPSIM_MODEL_OPTIONS})

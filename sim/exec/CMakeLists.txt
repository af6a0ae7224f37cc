warpsim_folder(exec HOT USES isa)

# These let the compiler widen the sampler's loops over lanes. Neither changes a result.
warpsim_file_options("-fno-trapping-math;$<$<NOT:$<CONFIG:Debug>>:-O3>" sampler.cpp)

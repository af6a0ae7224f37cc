find_package(hwy REQUIRED)
warpsim_folder(isa SUBFOLDERS ops text LIBRARIES hwy::hwy)

# These let the compiler widen an operation's one-lane body to whole vectors. Neither changes a result.
file(GLOB families ops/*.cpp)
warpsim_file_options("-fno-trapping-math;$<$<NOT:$<CONFIG:Debug>>:-O3>" ${families})

find_package(hwy REQUIRED)
warpsim_folder(isa SUBFOLDERS ops text LIBRARIES hwy::hwy)

find_package(hwy REQUIRED)
warpsim_folder(isa SUBFOLDERS ops LIBRARIES hwy::hwy)

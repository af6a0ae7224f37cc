find_package(Boost REQUIRED)
warpsim_folder(memory USES config stats LIBRARIES Boost::headers SUBFOLDERS policies)

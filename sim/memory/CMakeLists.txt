find_package(Boost CONFIG REQUIRED)
warpsim_folder(memory HOT USES config stats LIBRARIES Boost::headers SUBFOLDERS policies)

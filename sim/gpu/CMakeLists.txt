warpsim_folder(gpu USES sm LIBRARIES Threads::Threads SUBFOLDERS policies)

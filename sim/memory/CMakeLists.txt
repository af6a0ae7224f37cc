warpsim_folder(memory USES config stats SUBFOLDERS policies)

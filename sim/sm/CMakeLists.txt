warpsim_folder(sm HOT USES exec memory SUBFOLDERS policies)

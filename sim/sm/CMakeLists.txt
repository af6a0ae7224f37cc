warpsim_folder(sm USES exec memory SUBFOLDERS policies)

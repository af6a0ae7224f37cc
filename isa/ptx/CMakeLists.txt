warpsim_folder(ptx USES passes SUBFOLDERS instructions)

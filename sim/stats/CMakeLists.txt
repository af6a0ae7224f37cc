warpsim_folder(stats)

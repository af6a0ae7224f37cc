warpsim_folder(diff USES html)

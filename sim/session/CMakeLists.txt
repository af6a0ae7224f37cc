warpsim_folder(session USES report binary)

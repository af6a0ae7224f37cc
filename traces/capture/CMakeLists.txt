warpsim_folder(capture USES session)

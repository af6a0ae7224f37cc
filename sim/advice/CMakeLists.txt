warpsim_folder(advice USES session)

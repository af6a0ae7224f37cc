warpsim_folder(traces USES session)

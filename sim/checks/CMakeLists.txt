warpsim_folder(checks USES session)

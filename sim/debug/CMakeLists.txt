warpsim_folder(debug USES session)

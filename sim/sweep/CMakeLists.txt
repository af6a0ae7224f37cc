warpsim_folder(sweep USES session html)

warpsim_folder(html USES traces)

warpsim_folder(passes USES isa)

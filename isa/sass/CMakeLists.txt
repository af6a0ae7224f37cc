warpsim_folder(sass USES isa)

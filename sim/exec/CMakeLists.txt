warpsim_folder(exec USES isa)

warpsim_folder(opencl USES session ptx)

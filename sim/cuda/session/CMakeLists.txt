warpsim_folder(cuda_session USES report gpu binary)

warpsim_folder(spirv USES passes)

warpsim_folder(checks USES session)
warpsim_file_options("${WARPSIM_MODEL_OPTIONS}" history.cpp)

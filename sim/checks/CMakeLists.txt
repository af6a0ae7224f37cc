warpsim_folder(checks USES session)
set_source_files_properties(history.cpp PROPERTIES COMPILE_OPTIONS "${WARPSIM_MODEL_OPTIONS}")

find_package(nlohmann_json REQUIRED)
warpsim_folder(report USES gpu LIBRARIES nlohmann_json::nlohmann_json)
set_source_files_properties(report.cpp PROPERTIES COMPILE_DEFINITIONS WARPSIM_VERSION="${PROJECT_VERSION}")

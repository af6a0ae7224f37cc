find_package(SPIRV-Headers CONFIG REQUIRED)
warpsim_folder(spirv USES passes SUBFOLDERS instructions LIBRARIES SPIRV-Headers::SPIRV-Headers)

# Older headers cannot name their enumerators, so the lines that define those that messages need are built in.
get_target_property(headers SPIRV-Headers::SPIRV-Headers INTERFACE_INCLUDE_DIRECTORIES)
file(STRINGS ${headers}/spirv/unified1/spirv.h enumerators
     REGEX "^ +Spv(Op|BuiltIn|Dim|ExecutionMode|GroupOperation|ImageFormat|StorageClass)[A-Za-z0-9_]+ = [0-9]+,$")
string(REGEX REPLACE ";? +Spv" "" enumerators "${enumerators}")
file(CONFIGURE OUTPUT enumerators.inc CONTENT "\",${enumerators}\"\n")
target_include_directories(warpsim_spirv PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

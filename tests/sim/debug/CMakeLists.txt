add_test(NAME debugger COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/debugger_test.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(debugger PROPERTIES ENVIRONMENT "WARPSIM=$<TARGET_FILE:warpsim>")

add_test(NAME lessons COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/lessons_test.py WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(lessons PROPERTIES ENVIRONMENT "WARPSIM=$<TARGET_FILE:warpsim>")

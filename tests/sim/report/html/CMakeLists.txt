# Debian's Selenium is installed for its own Python, which may not be the first on PATH.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin)
add_test(NAME html COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/page_test.py
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(html PROPERTIES ENVIRONMENT "WARPSIM=$<TARGET_FILE:warpsim>")

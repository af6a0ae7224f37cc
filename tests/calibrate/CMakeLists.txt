add_test(NAME calibrate COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/calibrate_test.py)
set_tests_properties(calibrate PROPERTIES
                     ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts/calibrate;WARPSIM=$<TARGET_FILE:warpsim>")

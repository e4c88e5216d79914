if(NOT ASOFX_PYTHON)
  return()
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME python.store COMMAND Python::Interpreter -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}
  WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(python.store PROPERTIES LABELS python ENVIRONMENT
  "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")

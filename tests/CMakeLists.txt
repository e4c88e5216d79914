# The test `python.NAME`: pytest with these arguments, on the package in the build folder.
function(add_pytest name)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  add_test(NAME python.${name} COMMAND Python::Interpreter -m pytest -q ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  set_tests_properties(python.${name} PROPERTIES LABELS python ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1")
endfunction()

# Each folder with a CMakeLists.txt is a suite. It returns early when an option that it needs is off.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

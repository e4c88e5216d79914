if(NOT ASOFX_BENCH)
  return()
endif()

# Fails on wrong rows from any contender.
add_test(NAME bench.micro COMMAND asofx_bench --scale=0.001 --benchmark_min_time=0.001)
set_tests_properties(bench.micro PROPERTIES
  PASS_REGULAR_EXPRESSION "scalar loop.*memory floor.*std::upper_bound")

if(ASOFX_PYTHON AND ASOFX_CLI)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME bench.race COMMAND Python::Interpreter -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR})
  # Fails unless all interfaces give the same answers.
  add_test(NAME bench.interfaces
    COMMAND ${PROJECT_SOURCE_DIR}/bench/run interfaces --sizes small --repeats 1)
  set_property(TEST bench.race bench.interfaces PROPERTY ENVIRONMENT
    ASOFX_BUILD=${PROJECT_BINARY_DIR}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/bench:${PROJECT_BINARY_DIR}/python)
endif()

add_executable(limit_tests limits_test.cpp)
target_link_libraries(limit_tests PRIVATE test_support)
add_test(NAME limits COMMAND limit_tests)

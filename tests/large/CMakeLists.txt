# Takes gigabytes, so only `./run test-large` builds and runs it.
add_executable(large_tests EXCLUDE_FROM_ALL large_test.cpp)
target_link_libraries(large_tests PRIVATE test_support)

# Feeds generated joins to a stream. The properties and the fuzzer share it.
add_library(test_stream STATIC batches.cpp check.cpp feed.cpp promptness.cpp taken.cpp)
target_link_libraries(test_stream PUBLIC test_differential)

add_executable(stream_tests examples_test.cpp payloads_test.cpp properties_test.cpp state_test.cpp)
target_link_libraries(stream_tests PRIVATE test_stream test_support)
add_test(NAME stream.examples COMMAND stream_tests --gtest_filter=-*Property*)
add_test(NAME stream.properties COMMAND stream_tests --gtest_filter=*Property*)

add_executable(stream_allocation_tests allocation_test.cpp)
target_link_libraries(stream_allocation_tests PRIVATE test_allocation test_stream test_support)
add_test(NAME stream.allocation COMMAND stream_allocation_tests)

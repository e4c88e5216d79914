find_package(TBB CONFIG REQUIRED)

# For programs of their own: it replaces operator new, which would blunt the sanitizers elsewhere.
add_library(test_allocation OBJECT failing.cpp)
target_link_libraries(test_allocation PUBLIC test_differential PRIVATE TBB::tbb)

add_executable(allocation_tests allocation_test.cpp c_verbs.cpp)
target_link_libraries(allocation_tests PRIVATE test_allocation test_support)
add_test(NAME allocation COMMAND allocation_tests)

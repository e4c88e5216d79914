# A shared library hides the kernels.
get_target_property(library_type asofx TYPE)
if(NOT library_type STREQUAL "STATIC_LIBRARY")
  return()
endif()

add_library(test_kernels STATIC checks.cpp)
target_include_directories(test_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_kernels PUBLIC test_differential)

add_executable(kernel_tests kernels_test.cpp)
target_link_libraries(kernel_tests PRIVATE test_kernels test_support)
add_test(NAME kernels COMMAND kernel_tests)

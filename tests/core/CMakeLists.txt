find_package(nlohmann_json 3.11 CONFIG REQUIRED)

set(sources
  arrow_input_test.cpp edge_cases_test.cpp index_test.cpp join_test.cpp
  keys_test.cpp lists_test.cpp memory_test.cpp nearly_sorted_test.cpp pieces_test.cpp
  shared_work_test.cpp options_test.cpp point_in_time_test.cpp
  properties_test.cpp buffers_test.cpp)
if(NOT BUILD_SHARED_LIBS) # Which hides what this tests.
  list(APPEND sources arrangement_test.cpp)
endif()
add_executable(core_tests ${sources})
# Never built: it gives clang-tidy a compile command for each file, which a unity build does not.
add_library(core_tests_lint OBJECT EXCLUDE_FROM_ALL ${sources})
foreach(target core_tests core_tests_lint)
  target_link_libraries(${target} PRIVATE test_support nlohmann_json::nlohmann_json)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE
    ASOFX_EDGE_CASES="${CMAKE_CURRENT_SOURCE_DIR}/edge-cases.json")
endforeach()
# The files are short, and parsing GoogleTest's headers once for each would be most of the build.
set_target_properties(core_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 6)

add_test(NAME core.examples COMMAND core_tests --gtest_filter=-*Property*)
add_test(NAME core.properties COMMAND core_tests --gtest_filter=*Property*)

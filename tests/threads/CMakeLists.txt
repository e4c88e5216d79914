find_package(TBB CONFIG REQUIRED)

add_executable(thread_tests callers_tasks.cpp threads_test.cpp)
set_property(SOURCE callers_tasks.cpp PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)
target_link_libraries(thread_tests PRIVATE test_support TBB::tbb)
add_test(NAME threads COMMAND thread_tests)

if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread" AND NOT BUILD_SHARED_LIBS)
  add_executable(planted_race planted_race.cpp)
  target_include_directories(planted_race PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(planted_race PRIVATE asofx::asofx TBB::tbb)
  add_test(NAME threads.no_race COMMAND planted_race apart)
  add_test(NAME threads.planted_race COMMAND planted_race together)
  set_property(TEST threads.planted_race PROPERTY PASS_REGULAR_EXPRESSION
    "SUMMARY: ThreadSanitizer: data race [^\n]*planted_race.cpp[^\n]*increment")
endif()

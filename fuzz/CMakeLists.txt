# A shared library hides what some of the targets call.
get_target_property(library_type asofx TYPE)
if(NOT library_type STREQUAL "STATIC_LIBRARY")
  return()
endif()

add_library(fuzz_replay STATIC EXCLUDE_FROM_ALL replay.cpp)

# Each fuzz_NAME.cpp is a target. It links the library test_NAME, if tests/ defines one. Without
# libFuzzer it is a test, which replays corpus/NAME/.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM target)
  string(REGEX REPLACE "^fuzz_" "" name ${target})
  add_executable(${target} ${source})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE test_differential $<TARGET_NAME_IF_EXISTS:test_${name}>)
  if(ASOFX_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(${target} PRIVATE fuzz_replay)
    add_test(NAME fuzz.${name} COMMAND ${target} ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
    set_property(TEST fuzz.${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
endforeach()

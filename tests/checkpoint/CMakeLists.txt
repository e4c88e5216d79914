# A shared library hides the reader and the writer.
get_target_property(library_type asofx TYPE)
if(NOT library_type STREQUAL "STATIC_LIBRARY")
  return()
endif()

add_executable(checkpoint_tests envelope_test.cpp samples_test.cpp)
target_compile_definitions(checkpoint_tests PRIVATE ASOFX_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
target_compile_options(checkpoint_tests PRIVATE -O0)
target_include_directories(checkpoint_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(checkpoint_tests SYSTEM PRIVATE ${ASOFX_XXHASH_INCLUDE_DIR})
target_link_libraries(checkpoint_tests PRIVATE test_support)
add_test(NAME checkpoint COMMAND checkpoint_tests)

# Arrow C++ judges the tables, and only the command's dependencies bring it.
if(ASOFX_CLI)
  find_package(Arrow CONFIG REQUIRED)
  target_sources(checkpoint_tests PRIVATE tables_test.cpp)
  target_link_libraries(checkpoint_tests PRIVATE Arrow::arrow_shared)
endif()

# The checks that need no second build of the library. The script `run` here has the others.
include(manual.cmake)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  test_programs_in(${page} cpp)
  test_programs_in(${page} c)
endforeach()
if(NOT TARGET manual_README_cpp1)
  message(FATAL_ERROR "manual.cmake finds no program in README.md")
endif()

set_target_properties(demo PROPERTIES EXCLUDE_FROM_ALL OFF)
add_test(NAME demo COMMAND demo)
set_tests_properties(demo PROPERTIES PASS_REGULAR_EXPRESSION
  "\n19[0-9]+ of 2000000 trades .*instruction set [a-z]+.*rows a second")

set(shared asofx)
if(NOT BUILD_SHARED_LIBS)
  set(shared asofx_relinked)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  add_library(${shared} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
  target_link_libraries(${shared} PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,asofx>)
  target_link_options(${shared} PRIVATE
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
  set_target_properties(${shared} PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)
endif()
add_test(NAME exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_exports $<TARGET_FILE:${shared}>)

if(NOT ASOFX_INSTALL)
  return()
endif()
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
set(examples sensors quote_service live_feed)
if(ASOFX_CLI) # Then Arrow C++ is there.
  list(APPEND examples arrow_tables)
endif()
add_test(NAME install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME installed_examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_examples
  ${prefix} ${CMAKE_CURRENT_BINARY_DIR}/examples ${examples})
set_tests_properties(install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(installed_examples PROPERTIES FIXTURES_REQUIRED installed)
string(JOIN ":" search_path ${CMAKE_PREFIX_PATH} $ENV{CMAKE_PREFIX_PATH})
set_property(TEST installed_examples PROPERTY ENVIRONMENT
  "CC=${CMAKE_C_COMPILER}" "CFLAGS=${CMAKE_C_FLAGS}"
  "CXX=${CMAKE_CXX_COMPILER}" "CXXFLAGS=${CMAKE_CXX_FLAGS}"
  "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CMAKE_PREFIX_PATH=${search_path}")

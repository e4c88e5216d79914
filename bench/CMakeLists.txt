include(CheckCXXCompilerFlag)
find_package(benchmark 1.7 CONFIG REQUIRED)
find_package(xsimd CONFIG REQUIRED)
find_package(TBB 2021.8 CONFIG REQUIRED)

# Shared, so that the race can load it too. It runs only where it is built, and a floor needs the
# widest vectors there; no other target gets the flag.
add_library(asofx_floor SHARED floor/probe.cpp)
target_include_directories(asofx_floor PUBLIC floor)
# Only xsimd's headers: Debian's target also names xtl, which it neither needs nor finds.
target_include_directories(asofx_floor SYSTEM PRIVATE
  $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(asofx_floor PRIVATE TBB::tbb)
set_target_properties(asofx_floor PROPERTIES CXX_VISIBILITY_PRESET default)
check_cxx_compiler_flag(-march=native ASOFX_HAS_MARCH_NATIVE)
if(ASOFX_HAS_MARCH_NATIVE)
  target_compile_options(asofx_floor PRIVATE -march=native)
endif()

add_executable(asofx_bench
  micro/contest.cpp micro/index_lookups.cpp micro/keys.cpp micro/main.cpp micro/ratios.cpp
  micro/sorted_match.cpp micro/stream_ticks.cpp micro/ticks.cpp)
target_link_libraries(asofx_bench PRIVATE asofx::asofx asofx_floor benchmark::benchmark)

if(ASOFX_PYTHON)
  add_library(asofx_interfaces MODULE interfaces/calls.cpp interfaces/in_c.cpp interfaces/in_cpp.cpp)
  target_link_libraries(asofx_interfaces PRIVATE asofx::asofx)
  set_target_properties(asofx_interfaces PROPERTIES CXX_VISIBILITY_PRESET default)
endif()

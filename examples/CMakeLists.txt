# A project of its own: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(asofx_examples C CXX)

if(NOT TARGET asofx::asofx)
  find_package(asofx 0.1 REQUIRED)
endif()
link_libraries(asofx::asofx)

add_executable(demo demo.cpp)
add_executable(sensors sensors.c)
add_executable(quote_service quote_service.cpp)
add_executable(live_feed live_feed.cpp)

find_package(Arrow CONFIG QUIET)
if(Arrow_FOUND)
  add_executable(arrow_tables arrow_tables.cpp)
  target_link_libraries(arrow_tables Arrow::arrow_shared)
endif()

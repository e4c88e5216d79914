find_package(hwy 1.0.3 CONFIG REQUIRED)
find_package(TBB 2021.8 CONFIG REQUIRED)
find_path(ASOFX_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../kernels/*.cpp)
add_library(asofx ${sources})
add_library(asofx::asofx ALIAS asofx)
target_compile_features(asofx PUBLIC cxx_std_20)
target_compile_definitions(asofx PRIVATE ASOFX_VERSION="${PROJECT_VERSION}")
target_include_directories(asofx
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  PRIVATE ${PROJECT_SOURCE_DIR})
target_include_directories(asofx SYSTEM PRIVATE ${ASOFX_XXHASH_INCLUDE_DIR})
target_link_libraries(asofx PRIVATE hwy::hwy hwy::hwy_contrib TBB::tbb)
set_property(SOURCE support/spawn.cpp PROPERTY COMPILE_OPTIONS -fno-sanitize=thread)

# Before 1.0 the C++ ABI may change with each minor version.
set_target_properties(asofx PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(BUILD_SHARED_LIBS)
  set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
  target_link_options(asofx PRIVATE LINKER:--version-script=${exports})
  set_target_properties(asofx PROPERTIES LINK_DEPENDS ${exports})
endif()

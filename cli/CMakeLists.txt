find_package(Arrow CONFIG REQUIRED)
find_package(ArrowCompute CONFIG REQUIRED)
find_package(Parquet CONFIG REQUIRED)
find_package(CLI11 2.6 CONFIG REQUIRED)
find_package(indicators CONFIG REQUIRED)
find_package(Iconv REQUIRED)
include(GNUInstallDirs)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(asofx_cli ${sources})
target_include_directories(asofx_cli PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(asofx_cli PRIVATE
  asofx::asofx Arrow::arrow_shared ArrowCompute::arrow_compute_shared Parquet::parquet_shared
  CLI11::CLI11 indicators::indicators Iconv::Iconv)

# These run once per command, and optimising their templates would take most of the build's time.
file(GLOB grammar arguments/*.cpp)
set_source_files_properties(${grammar} support/progress.cpp PROPERTIES COMPILE_OPTIONS -O0)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(asofx_cli PROPERTIES
  OUTPUT_NAME asofx
  INSTALL_RPATH "$ORIGIN/${bin_to_lib}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS asofx_cli)

if(ASOFX_PYTHON)
  add_pytest(dask ${CMAKE_CURRENT_SOURCE_DIR})
endif()

if(ASOFX_PYTHON)
  add_pytest(store ${CMAKE_CURRENT_SOURCE_DIR})
endif()

if(NOT ASOFX_PYTHON)
  return()
endif()

set(frames ${CMAKE_CURRENT_SOURCE_DIR}/test_merge_asof_property.py)
add_pytest(interface ${CMAKE_CURRENT_SOURCE_DIR} --ignore=${frames})
add_pytest(against_pandas ${frames})

# Generates joins and holds the library to the reference. The properties and the fuzzer share it.
add_library(test_differential STATIC
  any_array.cpp calls.cpp case.cpp compare.cpp compare_arrow.cpp compare_tables.cpp consumer.cpp
  convert.cpp generate.cpp judge.cpp layout.cpp producer.cpp rules.cpp values.cpp)
target_link_libraries(test_differential PUBLIC test_reference asofx::asofx)

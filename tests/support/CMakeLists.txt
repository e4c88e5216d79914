find_package(GTest 1.12 CONFIG REQUIRED GLOBAL)
find_package(rapidcheck CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_library(test_support STATIC child.cpp main.cpp property.cpp refusal.cpp verbs.cpp)
target_link_libraries(test_support PUBLIC test_differential GTest::gtest PRIVATE rapidcheck TBB::tbb)

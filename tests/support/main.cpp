#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/prctl.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <string_view>

#include "asofx/system.hpp"

namespace {

std::string describe_machine() {
  std::string text;
  for (const std::string_view name : asofx::instruction_sets())
    text.append(text.empty() ? "" : " ").append(name);
  if (const int state = ::prctl(PR_SVE_GET_VL, 0, 0, 0, 0); state >= 0)
    text += ", " + std::to_string(8 * (state & PR_SVE_VL_LEN_MASK)) + "-bit SVE";
  return text;
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::string machine = describe_machine();
  std::cout << "Instruction sets: " << machine << '\n';
  if (const char* meant = std::getenv("ASOFX_TEST_MACHINE"); meant != nullptr && machine != meant) {
    std::cout << "ASOFX_TEST_MACHINE asks for: " << meant << '\n';
    return EXIT_FAILURE;
  }

  // The same number of threads on every machine, so that a seed splits work the same way.
  constexpr int kThreads = 4;
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, kThreads);
  return tbb::task_arena(kThreads).execute([] { return RUN_ALL_TESTS(); });
}

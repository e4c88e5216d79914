#include "support/child.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <functional>
#include <iostream>

namespace asofx::testing {

::testing::AssertionResult holds_in_child(const std::function<bool()>& check) {
  constexpr unsigned kPatienceSeconds = 60;
  std::cout.flush();  // Or the child would print it again.
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(kPatienceSeconds);
    try {
      if (check()) ::_exit(EXIT_SUCCESS);
    } catch (const std::exception& error) {
      std::cerr << error.what() << '\n';
    }
    ::_exit(EXIT_FAILURE);
  }
  int status = 0;
  if (child < 0 || ::waitpid(child, &status, 0) != child)
    return ::testing::AssertionFailure() << "no child could be started";
  if (WIFSIGNALED(status))
    return ::testing::AssertionFailure() << "the child ended: " << ::strsignal(WTERMSIG(status));
  if (status != 0) return ::testing::AssertionFailure() << "the check failed in the child";
  return ::testing::AssertionSuccess();
}

}  // namespace asofx::testing

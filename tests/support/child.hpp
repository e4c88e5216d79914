#pragma once

#include <gtest/gtest.h>

#include <functional>

namespace asofx::testing {

/// Whether `check` returns true in a forked child. One that hangs is ended after a minute.
::testing::AssertionResult holds_in_child(const std::function<bool()>& check);

}  // namespace asofx::testing

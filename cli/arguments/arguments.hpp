#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "asofx/window.hpp"
#include "cli/audit_command.hpp"
#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

enum class Exit : std::uint8_t { success = 0, bad_input = 1, bad_usage = 2 };

enum class Verb : std::uint8_t { join, audit, explain, window };

/// What the command line asks for.
struct Invocation {
  Verb verb = Verb::join;
  std::vector<Job> jobs{};  ///< One for each right file. Only `join` takes several.
  Settings settings{};
  Inquiry inquiry{};  ///< For `audit` and `explain`.
  Window extent{};    ///< For `window`.
};

/// Gives an `Exit` once it has printed all there is to say: help, the version or a fault of
/// grammar. Throws the library's error for an option that it refuses.
std::variant<Invocation, Exit> parse_arguments(int argc, char** argv);

}  // namespace asofx::cli

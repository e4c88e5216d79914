#pragma once

#include <span>

#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

/// `asofx join`, with a job for each right input.
void run_join(std::span<const Job> jobs, const Settings& settings);

}  // namespace asofx::cli

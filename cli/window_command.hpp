#pragma once

#include "asofx/window.hpp"
#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

void run_window(Job job, const Window& extent, const Settings& settings);

}  // namespace asofx::cli

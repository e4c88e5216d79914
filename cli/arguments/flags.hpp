#pragma once

// The flags that several subcommands share. Each stores its value through the reference given.

#include <CLI/CLI.hpp>

#include "asofx/window.hpp"
#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

/// One flag for each of the library's options: a join's, or with `extent` a window's.
void add_matching_flags(CLI::App& command, Job& job, Window* extent = nullptr);

void add_reading_flags(CLI::App& command, Job& job);
void refuse_left_reading_flags(CLI::App& group);

void add_settings(CLI::App& command, Settings& settings);

}  // namespace asofx::cli

#pragma once

#include <string>
#include <vector>

#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

using Words = std::vector<std::string>;

/// Cuts each `--with FILE` and its flags off the arguments of `asofx join`, by lowering `argc`.
std::vector<Words> take_with_groups(int& argc, char** argv);

/// The job of one `--with` group, whose flags override those of `job`.
Job parse_with_group(Job job, Words words, Settings& settings);

}  // namespace asofx::cli

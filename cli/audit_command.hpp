#pragma once

#include <cstdint>
#include <string>

#include "asofx/audit.hpp"
#include "cli/inputs/job.hpp"
#include "cli/settings.hpp"

namespace asofx::cli {

/// What `asofx audit` and `asofx explain` are told beside their job.
struct Inquiry {
  std::string table{};  ///< The one to write instead of the report.
  std::optional<Distance> every{};
  std::int64_t row = 0;
  std::int64_t nearby = kDefaultNearby;
};

void run_audit(const Job& job, const Inquiry& inquiry, const Settings& settings);
void run_explain(const Job& job, const Inquiry& inquiry, const Settings& settings);

}  // namespace asofx::cli

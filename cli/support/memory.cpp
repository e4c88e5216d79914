#include "cli/support/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

#include "cli/support/parallel.hpp"

namespace asofx::cli {

std::int64_t default_memory_limit() {
  std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGE_SIZE);
  const auto lower_to = [&](const std::string& file) {
    if (std::int64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  lower_to("/sys/fs/cgroup/memory/memory.limit_in_bytes");
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    std::filesystem::path folder = "/sys/fs/cgroup";
    for (const auto& name : std::filesystem::path("." + line.substr(3))) {
      lower_to((folder /= name) / "memory.max");
    }
  }
  return bytes / 2;
}

std::int64_t batch_bytes(std::int64_t memory_limit) {
  constexpr std::int64_t kForEachThread = 32 << 20;
  return std::clamp<std::int64_t>(memory_limit / 32, 1, kForEachThread * thread_count());
}

}  // namespace asofx::cli

#include "runtime/support/dispatch.hpp"

#include <functional>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/system.hpp"
#include "runtime/support/text.hpp"

namespace asofx {

std::string_view version() { return ASOFX_VERSION; }

std::span<const std::string_view> instruction_sets() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> found;
    for (const kernels::Kernels* table : kernels::supported_kernels()) found.push_back(table->name);
    return found;
  }();
  return names;
}

namespace {
/// Asked as the library loads: a child forked during the first call would wait for it for ever.
[[maybe_unused]] const std::size_t kInstructionSets = instruction_sets().size();
}  // namespace

const kernels::Kernels& detail::kernels_for(std::string_view instruction_set) {
  for (const Kernels* table : kernels::supported_kernels()) {
    if (instruction_set.empty() || table->name == instruction_set) return *table;
  }
  throw Error(
      ErrorCode::invalid_option,
      concat("instruction_set ", quote(instruction_set), " is not available here; choose from ",
             list_names(instruction_sets(), ", ", std::identity())));
}

}  // namespace asofx

#include "allocation/c_verbs.hpp"

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "asofx/asofx.h"
#include "asofx/audit.h"
#include "asofx/merger.h"
#include "asofx/window.h"
#include "differential/judge.hpp"

namespace asofx::testing {
namespace {

/// The arguments of C functions that take two tables and give one.
class Call {
 public:
  Call(const Sides& sides, const Options& execution, std::initializer_list<asofx_setting> settings)
      : settings_(settings) {
    settings_.push_back({"threads", execution.threads == 1 ? "1" : "0"});
    settings_.push_back({"task_rows", "8"});
    settings_.push_back({});
    options.settings = settings_.data();
    sides.left.to_arrow(&left);
    sides.right.to_arrow(&right);
  }

  void check(asofx_status status) const {
    if (status == ASOFX_OUT_OF_MEMORY) throw std::bad_alloc();
    if (status != ASOFX_OK) throw Disagreement(error.message);
  }

  /// For a function that was given `right`.
  void check_taking(asofx_status status) const {
    require(right.release == nullptr, "an input is taken over, even in a failure");
    check(status);
  }

  Table result(asofx_status status) {
    require((status == ASOFX_OK) == (out.release != nullptr), "only a success gives a table");
    check_taking(status);
    return Table::from_arrow(&out);
  }

  struct Owned : ArrowArrayStream {
    Owned() : ArrowArrayStream{} {}
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      if (release != nullptr) release(this);
    }
  };

  Owned left;
  Owned right;
  ArrowArrayStream out{};
  asofx_options options{
      .size = sizeof(asofx_options), .settings = {}, .interrupted = {}, .context = {}};
  asofx_error error{};

 private:
  std::vector<asofx_setting> settings_;
};

template <class Handle>
auto owning(Handle* handle, void (*free)(Handle*)) {
  return std::unique_ptr<Handle, void (*)(Handle*)>(handle, free);
}

constexpr asofx_setting kOn{"on", "t"};
constexpr asofx_setting kBy{"by", "g"};

Table join_in_c(const Sides& sides, const Options& execution) {
  Call c(sides, execution, {kOn, kBy, {"columns", "+l"}, {"add", "reason"}});
  return c.result(asofx_join(&c.left, &c.right, &c.options, &c.out, nullptr, &c.error));
}

Table index_in_c(const Sides& sides, const Options& execution) {
  Call c(sides, execution, {kOn, kBy});
  asofx_index* index = nullptr;
  c.check_taking(asofx_index_from_table(&c.right, &c.options, &index, &c.error));
  const auto own_index = owning(index, asofx_index_free);
  asofx_finder* finder = nullptr;
  c.check(asofx_finder_create(index, nullptr, &finder, &c.error));
  asofx_finder_free(finder);
  return c.result(asofx_index_join(&c.left, index, &c.options, &c.out, nullptr, &c.error));
}

Table window_in_c(const Sides& sides, const Options& execution) {
  Call c(sides, execution, {kOn, kBy, {"before", "5h"}, {"agg", "v:weighted_mean(v)"}});
  return c.result(asofx_window(&c.left, &c.right, &c.options, &c.out, nullptr, &c.error));
}

Table audit_in_c(const Sides& sides, const Options& execution) {
  Call c(sides, execution, {kOn});
  asofx_findings* findings = nullptr;
  c.check_taking(asofx_audit(&c.left, &c.right, &c.options, "1d", &findings, &c.error));
  const auto own_findings = owning(findings, asofx_findings_free);
  return c.result(asofx_findings_table(findings, "periods", &c.out, &c.error));
}

Table merger_in_c(const Sides& sides, const Options& execution) {
  Call c(sides, execution, {});
  asofx_merger_options options{};
  options.size = sizeof options;
  options.on = "t";
  options.n_dfs_per_group = 1;
  asofx_merger* merger = nullptr;
  c.check(asofx_merger_create(&options, &merger, &c.error));
  const auto own_merger = owning(merger, asofx_merger_free);
  static constexpr std::int64_t kKeys[] = {0, 601, 9'000};
  const asofx_array keys{"tss:Europe/Oslo", 3, kKeys, nullptr, nullptr};
  return c.result(
      asofx_merger_merge(merger, &keys, &c.right, 1, nullptr, 0, &c.options, &c.out, &c.error));
}

}  // namespace

std::vector<Verb> sample_c_verbs(std::int64_t rows) {
  const Sides nested = sample_sides(rows, true);
  const Sides flat{nested.left, nested.left};
  return {{"c_join", [=](const Options& options) { return join_in_c(nested, options); }},
          {"c_index", [=](const Options& options) { return index_in_c(flat, options); }},
          {"c_window", [=](const Options& options) { return window_in_c(flat, options); }},
          {"c_audit", [=](const Options& options) { return audit_in_c(flat, options); }},
          {"c_merger", [=](const Options& options) { return merger_in_c(flat, options); }}};
}

}  // namespace asofx::testing

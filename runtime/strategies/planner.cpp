#include "runtime/strategies/planner.hpp"

#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

constexpr std::int64_t kSampleWindows = 16;
constexpr std::int64_t kWindowRows = 16;

/// Right rows per left row from which sorting the left beats sorting the right.
constexpr std::int64_t kSmallLeftRatio = 8;

/// With shorter runs, pairing them costs more than sorting.
constexpr std::int64_t kShortestMeanRun = 8;

bool looks_sorted(const Input& side) {
  KeyScratch scratch;
  std::int64_t previous = INT64_MIN;
  for (std::int64_t window = 0; window < kSampleWindows; ++window) {
    const Range rows = side.all().part(window, kSampleWindows).head(kWindowRows);
    if (rows.empty()) continue;
    const std::int64_t* keys = side.keys.read_ordered(rows, rows, scratch);
    if (keys == nullptr || keys[0] < previous) return false;
    previous = keys[rows.size() - 1];
  }
  return true;
}

bool has_null_keys(const Input& side) {
  return std::ranges::any_of(side.keys.column().chunks,
                             [](const Array& chunk) { return chunk.null_count > 0; });
}

bool attempt(const Job& job, Strategy strategy, Arrangements arrangements = {}) {
  job.sink.reset(arrangements);
  switch (strategy) {
    case Strategy::merge:
      return merge_sorted(job);
    case Strategy::runs:
      return merge_runs(job, 1);
    case Strategy::sweep:
      return sweep(job);
    case Strategy::sort_left:
      return sort_left(job);
    default:
      return sort_right(job);
  }
}

/// One side in the order of an arrangement, or as it is without one.
class ArrangedInput {
 public:
  ArrangedInput(const Input& side, const Arrangement* arrangement)
      : keys_(&side.keys), by_(side.by.begin(), side.by.end()) {
    if (arrangement == nullptr) return;
    const Column& keys = column_.emplace(arrangement->apply(side.keys.column()));
    keys_ = &reader_.emplace(side.keys.with_column(keys.data()));
    for (EntityColumn& entity : by_) entity.column = arrangement->apply(entity.column.data());
  }
  ArrangedInput(const ArrangedInput&) = delete;
  ArrangedInput& operator=(const ArrangedInput&) = delete;
  ~ArrangedInput() = default;

  [[nodiscard]] Input input() const { return {*keys_, by_}; }

 private:
  std::optional<Column> column_;
  std::optional<KeyReader> reader_;
  const KeyReader* keys_;
  std::vector<EntityColumn> by_;
};

/// Gives a strategy that needs key order both sides in that order, if they are nearly so.
bool attempt_arranged(const Job& job, Strategy strategy) {
  std::optional<Arrangement> left;
  std::optional<Arrangement> right;
  std::array sides{std::pair(&job.left, &left), std::pair(&job.right, &right)};
  // The smaller side first, so that its disorder spares reading the other.
  if (job.right.size() < job.left.size()) std::swap(sides[0], sides[1]);
  for (const auto& [side, arrangement] : sides) {
    *arrangement = Arrangement::find(side->keys, job.scheduler);
    if (!*arrangement) return false;
  }
  const Arrangements arrangements{.left = left->changes_nothing() ? nullptr : &*left,
                                  .right = right->changes_nothing() ? nullptr : &*right};
  const ArrangedInput left_side(job.left, arrangements.left);
  const ArrangedInput right_side(job.right, arrangements.right);
  if (!attempt({.left = left_side.input(),
                .right = right_side.input(),
                .nulls_equal = job.nulls_equal,
                .sink = job.sink,
                .scheduler = job.scheduler},
               strategy, arrangements))
    return false;
  job.sink.accept_left_out(job.scheduler);
  return true;
}

void check_keys(const Job& job, std::string_view order_remedy = {}) {
  job.left.keys.check(order_remedy);
  job.right.keys.check(order_remedy);
}

/// Each slice of the right keeps an entry for every left row, which must stay cheaper than its
/// rows.
bool has_small_left(const Job& job) {
  return job.left.size() * std::max(kSmallLeftRatio, 2 * job.scheduler.slices(job.right.size())) <
         job.right.size();
}

[[noreturn]] void refuse_unfit(const Job& job, Strategy strategy) {
  check_keys(job);
  const std::string forced = concat("strategy=", quote(to_string(strategy)));
  if (strategy != Strategy::runs)
    check_keys(job,
               concat(forced, " needs keys in order, so sort this side or let the planner choose"));
  throw Error(
      ErrorCode::unsorted,
      concat(forced, " needs keys that are not null",
             strategy == Strategy::runs ? ", and each entity's rows adjacent and in key order" : "",
             "; let the planner choose"));
}

}  // namespace

Strategy plan_and_run(const Job& job, const Options& options) {
  const bool has_entities = !job.left.by.empty();
  Strategy strategy = options.strategy;

  const Strategy in_order = has_entities ? Strategy::sweep : Strategy::merge;
  const auto is_promising = [](const Input& side) {
    return !has_null_keys(side) && looks_sorted(side);
  };
  if (strategy == Strategy::automatic && is_promising(job.left) && is_promising(job.right) &&
      attempt(job, in_order))
    return in_order;
  if (options.require_sorted) {
    job.left.keys.require_order(job.scheduler);
    job.right.keys.require_order(job.scheduler);
  }
  if (strategy == Strategy::automatic) {
    job.sink.reset();
    if (has_entities && merge_runs(job, kShortestMeanRun)) return Strategy::runs;
    // Reported as a sort, since callers take `merge` and `sweep` as proof that the input was in
    // order.
    if (attempt_arranged(job, in_order)) return Strategy::sort;
    strategy = has_small_left(job) ? Strategy::sort_left : Strategy::sort;
  }
  if (!attempt(job, strategy)) refuse_unfit(job, strategy);
  return strategy;
}

}  // namespace asofx::detail

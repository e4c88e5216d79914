// The public `carry`: the carry of every run of a table.

#include "asofx/carry.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <vector>

#include "runtime/entities/reader.hpp"
#include "runtime/join/clocks.hpp"
#include "runtime/join/index.hpp"
#include "runtime/join/ordered_column.hpp"
#include "runtime/runs/carry.hpp"
#include "runtime/strategies/merge_path.hpp"

namespace asofx {
namespace detail {
namespace {

bool is_open(const Value& end) { return end.format() == "n"; }

/// The two ends of a range of left values, and the space that they share with a right column.
class Ends {
 public:
  Ends(const Value& first, const Value& last, const KeyDescription& right, const Options& options,
       std::span<const Distance> offsets, const Kernels& kernels)
      : left_((is_open(first) ? last : first).format(), Side::left, right.name),
        space_(left_, right, options.dates_at, true, offsets),
        first_(natural(first, kernels)),
        last_(natural(last, kernels)) {
    if (first_ && last_ && *last_ < *first_)
      throw Error(ErrorCode::invalid_option, "the range ends before it begins");
  }

  [[nodiscard]] const KeySpace& space() const { return space_; }

  /// In common form, after any of the offsets. An end that does not fit is as good as the extreme.
  [[nodiscard]] kernels::Bounds bounds(std::span<const Distance> offsets) const {
    kernels::Bounds all = offsets.empty() ? mapped(space_.left) : kNoBounds;
    for (const Distance& offset : offsets)
      widen(all, mapped(space_.left_moved_by(offset, "offset")));
    return all;
  }

 private:
  [[nodiscard]] std::optional<std::int64_t> natural(const Value& end,
                                                    const Kernels& kernels) const {
    if (is_open(end)) return std::nullopt;
    if (end.format() != left_.type.format) {
      throw Error(ErrorCode::type_mismatch,
                  "the range's ends differ in type; give both in the left key's", left_.place());
    }
    std::int64_t key = 0;
    if (!left_.type.to_natural(kernels, end.bytes(), 0, 1, &key))
      throw Error(ErrorCode::null_key, "an end of the range is NaN; a null leaves it open");
    return key;
  }

  [[nodiscard]] kernels::Bounds mapped(const KeyMap& map) const {
    const auto common = [&](std::int64_t key) { return clamp_int64(map(key)); };
    return {.lowest = first_ ? common(*first_) : INT64_MIN,
            .highest = last_ ? common(*last_) : INT64_MAX};
  }

  KeyDescription left_;
  KeySpace space_;
  std::optional<std::int64_t> first_;
  std::optional<std::int64_t> last_;
};

/// A set of right rows, named by their positions in the runs.
class RowSet {
 public:
  explicit RowSet(const Runs& runs)
      : runs_(runs), words_(static_cast<std::size_t>((runs.size() + 63) / 64)) {}

  void add(std::int64_t position) {
    const auto row = static_cast<std::size_t>(runs_.row(position));
    words_[row / 64] |= std::uint64_t{1} << (row % 64);
  }

  [[nodiscard]] Rows ascending() const {
    Rows rows(std::transform_reduce(
        words_.begin(), words_.end(), std::size_t{0}, std::plus(),
        [](std::uint64_t word) { return static_cast<std::size_t>(std::popcount(word)); }));
    std::int64_t* out = rows.data();
    for (std::int64_t index = 0; index < std::ssize(words_); ++index) {
      for (std::uint64_t word = words_[index]; word != 0; word &= word - 1)
        *out++ = index * 64 + std::countr_zero(word);
    }
    return rows;
  }

 private:
  const Runs& runs_;
  std::vector<std::uint64_t> words_;
};

/// The positions of a run whose keys lie within the bounds.
Range positions_within(const RunView& view, Range run, kernels::Bounds keys) {
  const auto key_at = [&](std::int64_t position) { return view.map(view.runs.keys()[position]); };
  return {first_failing(run, [&](std::int64_t at) { return key_at(at) < keys.lowest; }),
          first_failing(run, [&](std::int64_t at) { return key_at(at) <= keys.highest; })};
}

void add_greatest_key(const IndexData& index, RowSet& kept) {
  for (EntityId id = 0; id < index.runs.id_bound(); ++id) {
    const Range run = index.runs.run(id);
    if (run.empty() || index.runs.keys()[run.end - 1] != index.bounds.highest) continue;
    kept.add(run.end - 1);
    return;
  }
}

Rows carry_runs(const IndexData& index, const LeftRange& left, const Options& options,
                const Kernels& kernels) {
  const bool has_known_at = !options.known_at.empty();
  check_clocks(options, has_known_at, index.clock.has_value());
  if (!has_known_at && !(is_open(left.known_from) && is_open(left.known_until)))
    throw Error(ErrorCode::invalid_option,
                "known_from and known_until have no meaning without known_at");
  const std::span<const Distance> offsets = options.offset.values;
  const Ends keys(left.first, left.last, index.key, options, offsets, kernels);
  std::optional<Ends> clock;
  if (index.clock) {
    clock.emplace(has_known_at ? left.known_from : left.first,
                  has_known_at ? left.known_until : left.last, *index.clock, options,
                  std::span<const Distance>(), kernels);
  }
  const RunView view =
      index.view(keys.space().right, clock ? clock->space().right : KeyMap(), options);
  const kernels::Bounds known = clock ? clock->bounds({}) : kernels::Bounds{INT64_MIN, INT64_MAX};
  const Reach reach(options, keys.space(), keys.bounds(offsets), known.lowest, kernels);
  const auto comes_in_time = [&](std::int64_t position) {
    return known.highest == INT64_MAX ||
           view.nearest_available<1>({position, position + 1}, known.highest) >= 0;
  };

  const bool reasons =
      options.require_match || std::ranges::find(options.add, Added::reason) != options.add.end();
  const EntityId runs =
      view.excluded_runs != 0 && !reasons ? view.excluded_runs : index.runs.id_bound();
  RowSet kept(index.runs);
  const Buffer<std::int64_t> positions(index.runs.size());
  for (EntityId id = 0; id < runs; ++id) {
    const Range run = index.runs.run(id);
    const std::int64_t count = carry_of(view, run, reach, positions.data());
    // Reasons also depend on rows that cannot match: those among the keys, and the next on each
    // side.
    const Range among =
        reasons ? positions_within(view, run, reach.keys) : Range{run.begin, run.begin};
    for (const std::int64_t at : std::span(positions.data(), static_cast<std::size_t>(count))) {
      if (comes_in_time(at) || (at >= among.begin && at < among.end)) kept.add(at);
    }
    if (reasons && among.begin > run.begin) kept.add(among.begin - 1);
    if (reasons && among.end < run.end) kept.add(among.end);
  }
  if (std::ranges::any_of(offsets, [&](const Distance& offset) {
        return stops_at_end(options, offset, index.clock.has_value());
      }))
    add_greatest_key(index, kept);
  return kept.ascending();
}

/// A few rows, ascending, that have the same carry as the whole table, if its keys are in order and
/// only they and the entities decide. Finding them takes less time than sorting all into runs.
std::optional<std::vector<std::int64_t>> shortlist(const SideColumns& right, const LeftRange& left,
                                                   const Options& options, Scheduler& scheduler) {
  if (right.size() < scheduler.task_rows()) return std::nullopt;  // Sorting is as quick in cache.
  if (right.clock || right.revision || !right.skip_nulls.empty() || options.duplicates)
    return std::nullopt;
  const OrderedColumn column(right, right.on, options.null_keys, scheduler);
  const KeyReader& keys = column.reader;
  const Ends ends(left.first, left.last, keys.description(), options, options.offset.values,
                  scheduler.kernels());
  const Range all{0, keys.size()};
  const kernels::Bounds bounds = ends.bounds(options.offset.values);
  if (!ends.space().right.is_identity() ||
      !scheduler.for_each_block(all.size(), [&](Range block, Worker&) {
        KeyScratch scratch;
        return keys.read_ordered(block, all, scratch) != nullptr;
      }))
    return std::nullopt;
  const Range among{
      first_failing(all, [&](std::int64_t row) { return keys.at(row) < bounds.lowest; }),
      first_failing(all, [&](std::int64_t row) { return keys.at(row) <= bounds.highest; })};
  if (2 * among.size() >= all.size()) return std::nullopt;

  Entities entities(right.by, scheduler.kernels());
  const Buffer<EntityId> ids =
      EntityReader::inserting(entities, right.by, true, scheduler).read_all(all.size(), scheduler);
  std::vector<std::int64_t> rows;
  std::vector<int> wanted(entities.id_bound(), options.n_prev + 1);
  const auto offer = [&](std::int64_t row) {
    if (int& more = wanted[ids[row]]; more > 0) {
      --more;
      rows.push_back(row);
    }
  };
  for (std::int64_t row = among.begin; row-- > 0;) offer(row);
  std::ranges::reverse(rows);
  for (std::int64_t row = among.begin; row < among.end; ++row) rows.push_back(row);
  std::ranges::fill(wanted, 1);
  for (std::int64_t row = among.end; row < all.end; ++row) offer(row);
  if (rows.back() != all.end - 1) rows.push_back(all.end - 1);  // It decides `past_end`.
  return rows;
}

}  // namespace
}  // namespace detail

Rows carry(const Table& right, const LeftRange& left, const Options& options) {
  validate(options);
  const detail::KeyNames names = detail::names_for(Side::right, options);
  detail::Scheduler scheduler(options, right.rows());
  const auto carry_all = [&](const Table& table) {
    return detail::carry_runs({{table, names, Side::right}, options, scheduler}, left, options,
                              scheduler.kernels());
  };
  const auto few = detail::shortlist({right, names, Side::right}, left, options, scheduler);
  if (!few) return carry_all(right);
  Rows rows = carry_all(take(right, *few, options.threads));
  for (std::int64_t& row : rows) row = (*few)[row];
  return rows;
}

}  // namespace asofx

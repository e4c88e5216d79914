// A merger's checkpoint. A change here needs a new kCheckpointVersion.

#include <utility>

#include "asofx/error.hpp"
#include "asofx/merger.hpp"
#include "runtime/checkpoint/checkpoint.hpp"

namespace asofx {
namespace {

using detail::CheckpointKind;
using detail::CheckpointReader;
using detail::CheckpointWriter;

/// Writes each member that `visit_stored` shows it.
struct Write {
  void operator()(std::integral auto value) { out.integer(static_cast<std::int64_t>(value)); }
  void operator()(const std::string& text) { out.text(text); }
  void operator()(const Table& table) { out.table(table); }
  void operator()(std::optional<std::size_t> count) { (*this)(count.value_or(0)); }
  void operator()(const HeldRows& held) {
    (*this)(held.rows);
    (*this)(held.counts);
    (*this)(held.dropped);
  }
  template <class T>
  void operator()(const std::vector<T>& items) {
    (*this)(items.size());
    for (const T& item : items) (*this)(item);
  }

  CheckpointWriter out{CheckpointKind::merger};
};

template <class T>
T read(CheckpointReader& in) {
  if constexpr (std::integral<T>) {
    const std::int64_t stored = in.integer();
    const auto value = static_cast<T>(stored);
    if (std::cmp_not_equal(+value, stored)) CheckpointReader::refuse("a number is out of range");
    return value;
  } else if constexpr (std::same_as<T, std::string>) {
    return in.text();
  } else if constexpr (std::same_as<T, Table>) {
    return in.table();
  } else if constexpr (std::same_as<T, std::optional<std::size_t>>) {
    const auto count = read<std::size_t>(in);
    return count == 0 ? std::nullopt : T(count);
  } else if constexpr (std::same_as<T, HeldRows>) {
    return {in.table(), read<std::vector<std::int64_t>>(in), read<std::vector<bool>>(in)};
  } else {
    T items;
    for (std::int64_t left = in.count(); left > 0; --left)
      items.push_back(read<typename T::value_type>(in));
    return items;
  }
}

/// Calls `visit` with every member, in the stored order.
void visit_stored(auto& options, auto& state, auto&& visit) {
  visit(options.on);
  visit(options.n_dfs_per_group);
  visit(options.prefixes);
  visit(options.allow_exact_matches);
  visit(options.n_prev);
  visit(options.n_prev_suffix_start);
  visit(options.fill_values_init);
  visit(options.order_by_type);
  visit(state.positions);
  visit(state.frames);
}

}  // namespace

std::string AsofMerger::save() const {
  Write write;
  visit_stored(options_, state_, write);
  return write.out.finish();
}

AsofMerger AsofMerger::restore(std::string_view checkpoint) {
  CheckpointReader in(checkpoint, CheckpointKind::merger);
  if (!in.note().empty()) {
    throw Error(ErrorCode::bad_checkpoint,
                "this merger's values are in the note of a front end, such as the Python package; "
                "restore it there");
  }
  MergerOptions options;
  MergerState state;
  visit_stored(options, state, [&]<class T>(T& member) { member = read<T>(in); });
  in.finish();
  try {
    return AsofMerger(std::move(options), std::move(state));
  } catch (const Error& error) {
    CheckpointReader::refuse(error.what());
  }
}

}  // namespace asofx

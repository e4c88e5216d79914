// The input is a checkpoint whose length and checksum are made right. It must be refused as a bad
// checkpoint, or give a stream or a merger that is safe to use and can be saved and restored again.

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/merger.hpp"
#include "asofx/stream.hpp"
#include "tests/checkpoint/reseal.hpp"

namespace asofx::testing {
namespace {

using Numbers = std::vector<std::int64_t>;

/// What the state is used with need not suit it.
template <class Call>
void attempt(const Call& call) {
  try {
    call();
  } catch (const Error&) {
    return;
  }
}

/// Reads every value, with the gather's checks on offsets and indices.
void read_all(const Table& table) {
  Numbers rows(static_cast<std::size_t>(table.rows()));
  std::iota(rows.begin(), rows.end(), 0);
  take(table, rows, 1);
}

/// The corpus was saved from tables with these columns, or with these and one more.
Table ticks(std::int64_t from) {
  return Table({{"t", Numbers{from + 1, from, from + 5}},
                {"s", std::vector<std::string>{"a", "b", "new"}},
                {"v", Numbers{from, from + 1, from + 9}}});
}

void use(Stream stream) {
  const auto take_some = [&](std::int64_t rows) {
    std::optional<Table> taken;
    attempt([&] { taken = stream.take(rows); });
    if (taken) read_all(*taken);
  };
  take_some(1);
  for (const std::int64_t from : {7, 100}) {
    attempt([&] { stream.push_left(ticks(from)); });
    for (std::size_t right = 0; right < stream.stats().rights.size(); ++right) {
      attempt([&] { stream.push_right(ticks(from), right); });
      attempt([&] { stream.push_right(std::vector<Value>{from + 6, "a", from}, right); });
    }
    attempt([&] { stream.advance(from + 3); });
    attempt([&] { static_cast<void>(stream.waiting_for()); });
    attempt([&] { stream.take_row(); });
    take_some(2);
  }
  stream = Stream::restore(stream.save());
  attempt([&] { stream.finish(); });
  take_some(INT64_MAX);
}

void use(AsofMerger merger) {
  const MergerState state = merger.state();
  const bool is_new = state.frames.empty();
  const std::size_t groups = is_new ? 2 : state.frames[0].counts.size();
  const std::size_t frames = is_new ? 1 : state.frames.size();
  const std::size_t positions = is_new ? 1 : state.positions % 8;
  const auto merge = [&](const Column& main, const Table& frame) {
    Numbers chosen(static_cast<std::size_t>(main.size()) * positions);
    for (std::size_t i = 0; groups > 0 && i < chosen.size(); ++i)
      chosen[i] = static_cast<std::int64_t>(i % groups);
    std::optional<Table> merged;
    attempt([&] {
      merged = merger.merge(main, std::vector(groups, Group(frames, frame)), {chosen, positions});
    });
    if (merged) read_all(*merged);
  };
  const Table no_rows{std::vector<NamedColumn>()};
  merge(Numbers{}, no_rows);
  merge(Numbers{5, 9}, no_rows);
  merge(Numbers{9, 200}, take(ticks(100), Numbers{1, 0, 2}));
  for (const HeldRows& held : state.frames) merge(held.rows.columns()[0].column, held.rows);
  AsofMerger::restore(merger.save());
}

template <class Saved>
void restore_and_use(const std::string& checkpoint) {
  std::optional<Saved> saved;
  try {
    saved = Saved::restore(checkpoint);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_checkpoint) throw;
    return;
  }
  use(std::move(*saved));
}

}  // namespace
}  // namespace asofx::testing

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace asofx::testing;
  std::string checkpoint(data, data + size);
  if (size >= kVersionAt) checkpoint = resealed(std::move(checkpoint));
  restore_and_use<asofx::Stream>(checkpoint);
  restore_and_use<asofx::AsofMerger>(checkpoint);
  return 0;
}

// C++ only makes the Arrow streams here, as a C program's source of data would.

#include <array>
#include <memory>
#include <stdexcept>

#include "asofx/audit.h"
#include "asofx/carry.h"
#include "asofx/merger.h"
#include "asofx/stream.h"
#include "asofx/window.h"
#include "inputs.hpp"

namespace asofx::bench {
namespace {

template <class... Parameters, class... Arguments>
void call(asofx_status (*function)(Parameters...), Arguments... arguments) {
  asofx_error error;
  if (function(arguments..., &error) != ASOFX_OK) throw std::runtime_error(error.message);
}

/// The handle that `function` gives through its last argument before the error.
template <class Handle, class Function, class... Arguments>
std::shared_ptr<Handle> make(void (*free)(Handle*), Function function, Arguments... arguments) {
  Handle* handle = nullptr;
  call(function, arguments..., &handle);
  return {handle, free};
}

/// A stream for a function to take over, within the same expression.
class Exported {
 public:
  explicit Exported(const Table& table) { table.to_arrow(&stream_); }
  ArrowArrayStream* get() { return &stream_; }

 private:
  ArrowArrayStream stream_{};
};

/// The cells of the table that `fill` writes.
template <class Fill>
std::int64_t cells(const Fill& fill) {
  ArrowArrayStream out;
  fill(&out);
  std::int64_t count = 0;
  for (ArrowArray batch; out.get_next(&out, &batch) == 0 && batch.release; batch.release(&batch))
    count += batch.length * batch.n_children;
  out.release(&out);
  return count;
}

/// The buffers of a column of one chunk without nulls, which the column keeps alive.
asofx_array array_of(const Column& column) {
  ArrowArrayStream stream;
  column.to_arrow(&stream);
  ArrowArray chunk;
  stream.get_next(&stream, &chunk);
  const asofx_array array{.format = &column.format().front(),
                          .length = chunk.length,
                          .values = chunk.buffers[chunk.n_buffers - 1],
                          .offsets = chunk.n_buffers == 3 ? chunk.buffers[1] : nullptr,
                          .validity = nullptr};
  chunk.release(&chunk);
  stream.release(&stream);
  return array;
}

asofx_value time_at(const asofx_array& times, std::int64_t row) {
  return {.format = times.format,
          .data = static_cast<const std::int64_t*>(times.values) + row,
          .size = sizeof(std::int64_t)};
}

asofx_options options_of(const asofx_setting* settings) {
  return {.size = sizeof(asofx_options), .settings = settings, .interrupted = {}, .context = {}};
}

std::vector<asofx_setting> with(asofx_setting first, std::vector<asofx_setting> settings) {
  settings.insert(settings.begin(), first);
  return settings;
}

Call matching(const Inputs& in, asofx_options options) {
  const std::array arrays{array_of(in.left["t"]), array_of(in.left["symbol"]),
                          array_of(in.right["t"]), array_of(in.right["symbol"])};
  return [arrays, options, rows = std::vector<std::int64_t>(in.left.rows())]() mutable {
    std::array<asofx_keys, 2> sides{};
    for (std::size_t at = 0; at < 2; ++at) {
      sides[at].on = arrays[2 * at];
      sides[at].by = &arrays[2 * at + 1];
      sides[at].by_count = 1;
    }
    call(asofx_match, sides.data(), &sides[1], &options, rows.data(), nullptr);
    return rows.back();
  };
}

Call look_ups(const Inputs& in, const asofx_index* index) {
  std::vector<std::pair<asofx_value, asofx_value>> wanted;
  for (std::int64_t at = 0; at < kLookUps; ++at) {
    const std::int64_t row = at * in.left.rows() / kLookUps;
    const std::string_view symbol = in.left["symbol"].text_at(row).value_or("");
    wanted.emplace_back(time_at(array_of(in.left["t"]), row),
                        asofx_value{ASOFX_TEXT, symbol.data(), symbol.size()});
  }
  return [wanted, finder = make(asofx_finder_free, asofx_finder_create, index, nullptr)] {
    std::int64_t found = 0;
    for (const auto& [key, symbol] : wanted) {
      std::int64_t row = 0;
      call(asofx_find, finder.get(), &key, &symbol, 1, &row);
      found += row >= 0;
    }
    return found;
  };
}

std::int64_t stream_through(const Inputs& in, const asofx_options& options) {
  const auto stream = make(asofx_stream_free, asofx_stream_create, &options);
  const auto take = [&](auto* out) { call(asofx_stream_take, stream.get(), INT64_MAX, out); };
  std::int64_t taken = 0;
  for (std::size_t at = 0; at < in.left_pieces.size(); ++at) {
    call(asofx_stream_push, stream.get(), ASOFX_LEFT_INPUT, Exported(in.left_pieces[at]).get());
    call(asofx_stream_push, stream.get(), 0, Exported(in.right_pieces[at]).get());
    taken += cells(take);
  }
  call(asofx_stream_finish, stream.get(), ASOFX_ALL_INPUTS);
  return taken + cells(take);
}

std::int64_t save_and_restore(asofx_stream* stream) {
  asofx_checkpoint saved;
  call(asofx_stream_save, stream, &saved);
  const auto restored = make(asofx_stream_free, asofx_stream_restore, saved.data, saved.size);
  asofx_checkpoint_free(&saved);
  asofx_input_stats counts;
  call(asofx_stream_stats, restored.get(), 0, &counts, nullptr);
  return counts.held;
}

std::int64_t merge(const asofx_array& keys, const Table& right, const asofx_options& options) {
  asofx_merger_options own{};
  own.size = sizeof own;
  own.on = "t";
  own.n_dfs_per_group = 1;
  const auto merger = make(asofx_merger_free, asofx_merger_create, &own);
  return cells([&](auto* out) {
    call(asofx_merger_merge, merger.get(), &keys, Exported(right).get(), 1, nullptr, 0, &options,
         out);
  });
}

/// A call that gives a table for the left.
template <class Fill>
Call for_left(const Inputs& in, Fill fill) {
  return [&in, fill] { return cells([&](auto* out) { fill(Exported(in.left).get(), out); }); };
}

}  // namespace

Call in_c(std::string_view verb, const Inputs& in) {
  const asofx_options options = options_of(in.settings.data());
  const auto right = [&in] { return Exported(in.right); };
  const auto index = [=] {
    return make(asofx_index_free, asofx_index_from_table, right().get(), &options);
  };

  if (verb == "match") return matching(in, options);
  if (verb == "join" || verb == "window") {
    return for_left(in,
                    [=, join = verb == "join" ? asofx_join : asofx_window](auto* left, auto* out) {
                      call(join, left, right().get(), &options, out, nullptr);
                    });
  }
  if (verb == "tables") {
    return for_left(in, [=, own = with({"prefix", "other_"}, in.settings)](auto* left, auto* out) {
      std::array tables{right(), right()};
      const asofx_options other = options_of(own.data());
      const std::array rights{asofx_right{tables[0].get(), nullptr, &options, nullptr},
                              asofx_right{tables[1].get(), nullptr, &other, nullptr}};
      call(asofx_join_many, left, rights.data(), rights.size(), out);
    });
  }
  if (verb == "index") return [=] { return asofx_index_rows(index().get()); };
  if (verb == "index_join") {
    return for_left(in, [=, prepared = index()](auto* left, auto* out) {
      const std::array<asofx_setting, 2> settings{{{"threads", "1"}, {}}};
      const asofx_options one = options_of(settings.data());
      call(asofx_index_join, left, prepared.get(), &one, out, nullptr);
    });
  }
  if (verb == "find") return look_ups(in, index().get());
  if (verb == "audit") {
    return [=, &in] {
      const auto found = make(asofx_findings_free, asofx_audit, Exported(in.left).get(),
                              right().get(), &options, nullptr);
      std::int64_t matched = 0;
      call(asofx_findings_count, found.get(), "matched", &matched);
      return matched;
    };
  }
  if (verb == "merger")
    return [=, &in, keys = array_of(in.left["t"])] { return merge(keys, in.right, options); };
  if (verb == "stream") {
    return [&in, own = with({"ordered", "true"}, in.settings)] {
      return stream_through(in, options_of(own.data()));
    };
  }
  if (verb == "checkpoint") {
    const auto stream = make(asofx_stream_free, asofx_stream_create, &options);
    call(asofx_stream_push, stream.get(), ASOFX_LEFT_INPUT, Exported(in.left).get());
    call(asofx_stream_push, stream.get(), 0, right().get());
    return [stream] { return save_and_restore(stream.get()); };
  }
  if (verb == "carry") {
    asofx_left_range range{};
    range.first = time_at(array_of(in.right["t"]), in.right.rows() - 1);
    return [=, rows = std::vector<std::int64_t>(in.right.rows())]() mutable {
      std::int64_t count = 0;
      call(asofx_carry, right().get(), &range, &options, rows.data(), std::ssize(rows), &count);
      return count;
    };
  }
  return {};
}

}  // namespace asofx::bench

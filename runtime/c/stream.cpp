// The functions of stream.h.

#include "asofx/stream.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/stream.hpp"
#include "runtime/arrow/type.hpp"
#include "runtime/c/arguments.hpp"

struct asofx_stream {
  asofx::Stream stream;
  std::optional<asofx::Table>
      unexported{};  ///< Taken, but memory ran out before the caller had it.
  std::vector<asofx::Value> pushed_row{};
  std::vector<asofx_value> taken_row{};
};

namespace asofx::c {
namespace {

/// Reads the stream's own options into `own`, and the others into the result.
Options split_options(const asofx_options* given, StreamOptions& own, bool allow_join) {
  return to_options(
      given, [&](Options& join, std::string_view name, std::span<const std::string> values) {
        const std::span known = stream_option_list();
        if (allow_join && std::ranges::find(known, name, &OptionInfo::name) == known.end()) {
          set_option(join, name, values);
          return;
        }
        if (values.size() != 1)
          throw Error(ErrorCode::invalid_option, std::string(name) + " takes one value");
        set_option(own, name, values[0]);
      });
}

template <class Make>
asofx_status give_stream(asofx_stream** out, asofx_error* error, const Make& make) {
  return guarded(error, [&] {
    required(out, "out") = nullptr;
    *out = new asofx_stream{make()};
  });
}

/// The right table that `input` names; empty for the left.
std::optional<std::size_t> right_of(const asofx_stream* handle, int input) {
  const std::size_t rights = required(handle, "stream").stream.joins().size();
  if (input == ASOFX_LEFT_INPUT) return std::nullopt;
  if (input < 0 || std::cmp_greater_equal(input, rights)) {
    throw ArgumentError("input must be ASOFX_LEFT_INPUT, or a right table's number from 0 to " +
                        std::to_string(rights - 1));
  }
  return input;
}

/// The stream, unless going on would skip rows that left it.
Stream& without_gap(asofx_stream* handle) {
  if (required(handle, "stream").unexported)
    throw ArgumentError("asofx_stream_take ran out of memory; call it again first");
  return handle->stream;
}

asofx_value to_c(const Value& value) {
  const std::string_view format = value.format();
  const char* const terminated = &format.front();  // As `take_row` promises.
  if (format == "n") return {.format = terminated, .data = nullptr, .size = 0};
  // A zone's name would be copied.
  const detail::Type type = detail::Type::of(format.substr(0, sizeof "tsn:" - 1));
  if (type.layout == detail::Layout::binary) {
    const std::string_view text = value.text();
    return {.format = terminated, .data = text.empty() ? "" : text.data(), .size = text.size()};
  }
  return {.format = terminated,
          .data = value.bytes(),
          .size = static_cast<std::size_t>(std::max<std::int64_t>(type.width, 1))};
}

}  // namespace
}  // namespace asofx::c

using namespace asofx;
using namespace asofx::c;

asofx_status asofx_stream_create(const asofx_options* options, asofx_stream** out,
                                 asofx_error* error) {
  return give_stream(out, error, [&] {
    StreamOptions own;
    Options join = split_options(options, own, true);
    return Stream(std::move(join), own);
  });
}

asofx_status asofx_stream_create_many(const asofx_options* const* joins, size_t count,
                                      const asofx_options* own, asofx_stream** out,
                                      asofx_error* error) {
  return give_stream(out, error, [&] {
    StreamOptions stream_options;
    const Options polling = split_options(own, stream_options, false);
    std::vector<Options> parsed;
    for (const asofx_options* join : to_span(joins, count, "joins")) {
      Options& options = parsed.emplace_back(to_options(join));
      if (!options.interrupted) options.interrupted = polling.interrupted;
    }
    return Stream(parsed, stream_options);
  });
}

void asofx_stream_free(asofx_stream* stream) { delete stream; }

asofx_status asofx_stream_push(asofx_stream* stream, int input, ArrowArrayStream* batch,
                               asofx_error* error) {
  Taken taken(batch);
  return guarded(error, [&] {
    const std::optional<std::size_t> right = right_of(stream, input);
    const Table table = Table::from_arrow(taken.get("batch"));
    right ? stream->stream.push_right(table, *right) : stream->stream.push_left(table);
  });
}

asofx_status asofx_stream_push_row(asofx_stream* stream, int input, const asofx_value* row,
                                   size_t count, asofx_error* error) {
  return guarded(error, [&] {
    const std::optional<std::size_t> right = right_of(stream, input);
    std::vector<Value>& values = stream->pushed_row;
    values.clear();
    for (const asofx_value& value : to_span(row, count, "row")) values.push_back(to_value(value));
    const std::span<const Value> all = values;
    right ? stream->stream.push_right(all, *right) : stream->stream.push_left(all);
  });
}

asofx_status asofx_stream_advance(asofx_stream* stream, int input, const asofx_value* watermark,
                                  asofx_error* error) {
  return guarded(error, [&] {
    const Value value = to_value(required(watermark, "watermark"));
    if (input == ASOFX_ALL_INPUTS) {
      required(stream, "stream").stream.advance(value);
      return;
    }
    const std::optional<std::size_t> right = right_of(stream, input);
    right ? stream->stream.advance_right(value, *right) : stream->stream.advance_left(value);
  });
}

asofx_status asofx_stream_finish(asofx_stream* stream, int input, asofx_error* error) {
  return guarded(error, [&] {
    if (input == ASOFX_ALL_INPUTS) {
      required(stream, "stream").stream.finish();
      return;
    }
    const std::optional<std::size_t> right = right_of(stream, input);
    right ? stream->stream.finish_right(*right) : stream->stream.finish_left();
  });
}

asofx_status asofx_stream_take(asofx_stream* stream, int64_t max_left_rows, ArrowArrayStream* out,
                               asofx_error* error) {
  return guarded(error, [&] {
    required(out, "out") = {};
    std::optional<Table>& taken = required(stream, "stream").unexported;
    if (!taken) taken = stream->stream.take(max_left_rows);
    taken->to_arrow(out);
    taken.reset();
  });
}

asofx_status asofx_stream_take_row(asofx_stream* stream, const asofx_value** row, size_t* count,
                                   asofx_error* error) {
  return guarded(error, [&] {
    required(row, "row") = nullptr;
    required(count, "count") = 0;
    Stream& source = without_gap(stream);
    // The room comes first, so that no failure can lose a row.
    std::vector<asofx_value>& values = stream->taken_row;
    if (values.empty()) values.resize(source.take(0).columns().size());
    const std::span<const Value> taken = source.take_row();
    std::ranges::transform(taken, values.begin(), to_c);
    if (!taken.empty()) *row = values.data();
    *count = taken.size();
  });
}

asofx_status asofx_stream_waiting_for(asofx_stream* stream, int* input, asofx_error* error) {
  return guarded(error, [&] {
    const std::optional<std::size_t> right = required(stream, "stream").stream.waiting_for();
    required(input, "input") = right ? static_cast<int>(*right) : ASOFX_LEFT_INPUT;
  });
}

size_t asofx_stream_rights(const asofx_stream* stream) {
  return stream != nullptr ? stream->stream.joins().size() : 0;
}

asofx_status asofx_stream_stats(const asofx_stream* stream, int input, asofx_input_stats* counts,
                                int64_t* state_bytes, asofx_error* error) {
  return guarded(error, [&] {
    const std::optional<std::size_t> right = right_of(stream, input);
    const StreamStats stats = stream->stream.stats();
    const InputStats& own = right ? stats.rights[*right] : stats.left;
    if (counts != nullptr)
      *counts = {own.rows, own.late, own.held, own.matched, own.finished ? 1 : 0};
    if (state_bytes != nullptr) *state_bytes = stats.state_bytes;
  });
}

asofx_status asofx_stream_set_max_state_bytes(asofx_stream* stream, int64_t bytes,
                                              asofx_error* error) {
  return guarded(error, [&] { required(stream, "stream").stream.set_max_state_bytes(bytes); });
}

asofx_status asofx_stream_save(asofx_stream* stream, asofx_checkpoint* out, asofx_error* error) {
  return give_checkpoint(out, error, [&] { return without_gap(stream).save(); });
}

asofx_status asofx_stream_restore(const void* checkpoint, size_t size, asofx_stream** out,
                                  asofx_error* error) {
  return give_stream(out, error, [&] { return Stream::restore(to_bytes(checkpoint, size)); });
}

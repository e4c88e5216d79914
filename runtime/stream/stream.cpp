#include "asofx/stream.hpp"

#include "runtime/options/spelling.hpp"
#include "runtime/stream/options.hpp"
#include "runtime/stream/saved.hpp"
#include "runtime/stream/state.hpp"

namespace asofx {
namespace detail {
namespace {

using State = std::unique_ptr<StreamState>;

State first_state(std::vector<Options> joins, StreamOptions options) {
  validate_stream(joins, options);
  const std::vector<SavedInput> nothing(joins.size() + 1);
  return std::make_unique<StreamState>(std::move(joins), options, nothing);
}

std::size_t right_input(const StreamState& state, std::size_t right) {
  if (right >= state.joins().size()) {
    refuse_option(concat("there is no right table ", right, "; the stream has ",
                         state.joins().size(), ", numbered from 0"));
  }
  return right + 1;
}

void declutter(State& state) {
  if (state->is_cluttered())
    state = std::make_unique<StreamState>(state->joins(), state->options(), state->save());
}

void push(State& state, std::size_t index, const Table& batch) {
  declutter(state);
  std::optional<Table> columns =
      state->about(index, [&] { return state->input(index).columns_learnt_from(batch); });
  State next;
  if (columns) {
    std::vector<SavedInput> saved = state->save();
    saved[index].progress.first_batch = std::move(columns);
    next = std::make_unique<StreamState>(state->joins(), state->options(), saved);
  }
  state->about(index, [&] { (next ? next : state)->push(index, batch); });
  if (next) state = std::move(next);
}

void push(State& state, std::size_t index, std::span<const Value> row) {
  declutter(state);
  state->about(index, [&] { state->push(index, row); });
}

/// Of the inputs from `first` up to `end`, all or none.
void advance(StreamState& state, std::size_t first, std::size_t end, const Value& watermark) {
  const auto after = [&](std::size_t index) {
    return state.about(
        index, [&] { return state.input(index).watermark_after(watermark, state.kernels()); });
  };
  for (std::size_t index = first + 1; index < end; ++index) static_cast<void>(after(index));
  for (std::size_t index = first; index < end; ++index)
    state.input(index).set_watermark(after(index));
}

}  // namespace
}  // namespace detail

using detail::kLeftInput;
using detail::right_input;

Stream::Stream(Options options, StreamOptions stream_options)
    : state_(detail::first_state({std::move(options)}, stream_options)) {}

Stream::Stream(std::span<const Options> joins, StreamOptions stream_options)
    : state_(detail::first_state({joins.begin(), joins.end()}, stream_options)) {}

Stream::Stream(std::unique_ptr<detail::StreamState> state) : state_(std::move(state)) {}
Stream::Stream(Stream&& other) noexcept = default;
Stream& Stream::operator=(Stream&& other) noexcept = default;
Stream::~Stream() = default;

void Stream::push_left(const Table& batch) { detail::push(state_, kLeftInput, batch); }

void Stream::push_right(const Table& batch, std::size_t right) {
  detail::push(state_, right_input(*state_, right), batch);
}

void Stream::push_left(std::span<const Value> row) { detail::push(state_, kLeftInput, row); }

void Stream::push_right(std::span<const Value> row, std::size_t right) {
  detail::push(state_, right_input(*state_, right), row);
}

void Stream::advance_left(const Value& watermark) {
  detail::advance(*state_, kLeftInput, kLeftInput + 1, watermark);
}

void Stream::advance_right(const Value& watermark, std::size_t right) {
  const std::size_t index = right_input(*state_, right);
  detail::advance(*state_, index, index + 1, watermark);
}

void Stream::advance(const Value& watermark) {
  detail::advance(*state_, 0, state_->inputs(), watermark);
}

void Stream::finish_left() { state_->input(kLeftInput).finish(); }

void Stream::finish_right(std::size_t right) {
  state_->input(right_input(*state_, right)).finish();
}

void Stream::finish() {
  for (std::size_t index = 0; index < state_->inputs(); ++index) state_->input(index).finish();
}

Table Stream::take(std::int64_t max_left_rows) { return state_->take(max_left_rows); }

std::span<const Value> Stream::take_row() { return state_->take_row(); }

std::optional<std::size_t> Stream::waiting_for() { return state_->waiting_for(); }

StreamStats Stream::stats() const { return state_->stats(); }

const std::vector<Options>& Stream::joins() const { return state_->joins(); }

const StreamOptions& Stream::options() const { return state_->options(); }

void Stream::set_max_state_bytes(std::int64_t bytes) {
  StreamOptions changed = options();
  changed.max_state_bytes = bytes;
  detail::validate_stream(joins(), changed);
  state_->set_options(changed);
}

std::string Stream::save() { return detail::write_checkpoint(*state_); }

Stream Stream::restore(std::string_view checkpoint) {
  return Stream(detail::read_checkpoint(checkpoint));
}

}  // namespace asofx

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "asofx/error.hpp"
#include "asofx/join.hpp"
#include "asofx/stream.hpp"
#include "contest.hpp"
#include "ticks.hpp"

namespace asofx::bench {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kBatchRows = 4'096;
constexpr std::size_t kQuotesPerTrade = 10;

Options options() { return {.on = "time", .by = {"symbol"}, .threads = 1}; }

struct Batch {
  std::int64_t last_time;
  Side side;
  Table rows;
};

struct Market {
  explicit Market(std::size_t trade_rows)
      : trades(trade_rows, {"price"}, 1),
        quotes(trade_rows * kQuotesPerTrade, {"bid", "ask", "bid_size", "ask_size"}, 2) {}

  [[nodiscard]] Table joined() const {
    return join(trades.table(0, trades.rows()), quotes.table(0, quotes.rows()), options());
  }

  /// Both sides' batches, in the order in which they would fill up.
  [[nodiscard]] std::vector<Batch> batches() const {
    std::vector<Batch> all;
    for (const Side side : {Side::left, Side::right}) {
      const Ticks& ticks = side == Side::left ? trades : quotes;
      for (std::size_t begin = 0; begin < ticks.rows(); begin += kBatchRows) {
        const std::size_t end = std::min(begin + kBatchRows, ticks.rows());
        all.push_back({ticks.time(end - 1), side, ticks.table(begin, end)});
      }
    }
    std::ranges::stable_sort(all, {}, &Batch::last_time);
    return all;
  }

  Ticks trades;
  Ticks quotes;
};

/// Holds a stream's rows, in turn, to the batch join's.
class Referee {
 public:
  explicit Referee(const Market& market) : expected_(market.joined()) {}

  void check(const Table& taken) {
    for (std::int64_t row = 0; row < taken.rows(); ++row, ++next_) {
      for (const auto& [name, column] : expected_.columns()) {
        require(name == "symbol"
                    ? taken[name].text_at(row) == column.text_at(next_)
                    : taken[name].at<std::int64_t>(row) == column.at<std::int64_t>(next_));
      }
    }
  }

  void check(std::span<const Value> row) {
    require(row.size() == expected_.columns().size());
    for (std::size_t i = 0; i < row.size(); ++i) {
      const auto& [name, column] = expected_.columns()[i];
      std::optional<std::int64_t> bits;
      if (row[i].format() != "n") std::memcpy(&bits.emplace(), row[i].bytes(), sizeof *bits);
      require(name == "symbol" ? row[i].text() == column.text_at(next_)
                               : bits == column.at<std::int64_t>(next_));
    }
    ++next_;
  }

  void check_end() const { require(next_ == expected_.rows()); }

 private:
  static void require(bool is_right) {
    if (!is_right) throw std::runtime_error("the stream's rows are not the batch join's");
  }

  Table expected_;
  std::int64_t next_ = 0;
};

void stream_batches(std::span<const Batch> batches, const std::function<void(const Table&)>& use) {
  Stream stream(options(), {.ordered = true});
  for (const Batch& batch : batches) {
    if (batch.side == Side::right) {
      stream.push_right(batch.rows);
      continue;
    }
    stream.push_left(batch.rows);
    use(stream.take());
  }
  stream.finish();
  use(stream.take());
}

void time_batches(benchmark::State& state, const Market& market) {
  const std::vector<Batch> batches = market.batches();
  {
    Referee referee(market);
    stream_batches(batches, [&](const Table& taken) { referee.check(taken); });
    referee.check_end();
  }
  for ([[maybe_unused]] const auto iteration : state)
    stream_batches(batches, [](const Table& taken) { benchmark::DoNotOptimize(taken.rows()); });
}

void time_join(benchmark::State& state, const Market& market) {
  benchmark::DoNotOptimize(market.joined().rows());
  for ([[maybe_unused]] const auto iteration : state)
    benchmark::DoNotOptimize(market.joined().rows());
}

/// The times of single calls, each with one reading of the clock.
class Latencies {
 public:
  template <class Call>
  void time(const Call& call) {
    const Clock::time_point start = Clock::now();
    call();
    times_.push_back(Clock::now() - start);
  }

  void report(benchmark::State& state, const std::string& name) {
    std::ranges::sort(times_);
    for (const auto& [label, share] : {std::pair{"median", 0.5}, {"p99", 0.99}, {"most", 1.0}}) {
      const auto rank = static_cast<std::size_t>(share * static_cast<double>(times_.size() - 1));
      state.counters[name + "_" + label + "_ns"] = static_cast<double>(times_[rank].count());
    }
  }

 private:
  std::vector<std::chrono::nanoseconds> times_;
};

/// One feed in time order, so each trade is answered at once.
void time_rows(benchmark::State& state, const Market& market) {
  Latencies clock;
  Latencies quotes;
  Latencies trades;
  for ([[maybe_unused]] const auto iteration : state) {
    Referee referee(market);
    Stream stream(options(), {.ordered = true});
    stream.push_left(market.trades.table(0, 0));
    stream.push_right(market.quotes.table(0, 0));
    std::vector<Value> row;
    for (std::size_t trade = 0, quote = 0; trade < market.trades.rows(); ++trade) {
      const std::int64_t now = market.trades.time(trade);
      for (; quote < market.quotes.rows() && market.quotes.time(quote) <= now; ++quote) {
        market.quotes.read(quote, row);
        quotes.time([&] { stream.push_right(row); });
      }
      market.trades.read(trade, row);
      const std::int64_t next = now + 1;
      std::span<const Value> joined;
      trades.time([&] {
        stream.push_left(row);
        stream.advance_right(Value(row[0].format(), &next, sizeof next));
        joined = stream.take_row();
      });
      referee.check(joined);
      clock.time([] {});
    }
    referee.check_end();
  }
  clock.report(state, "clock");
  quotes.report(state, "push_right");
  trades.report(state, "push_left_to_take_row");
}

}  // namespace

void add_stream_ticks(std::size_t trades) {
  const auto add = [](const char* name, const Lazy<Market>& market, auto measure) {
    return benchmark::RegisterBenchmark(name,
                                        [=](benchmark::State& state) { measure(state, market()); })
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  };
  const Lazy<Market> market([=] { return Market(trades); });
  add("stream/join", market, time_join);
  add("stream/batches", market, time_batches);
  add("stream/rows", Lazy<Market>([=] { return Market(1 + (trades / 10)); }), time_rows)
      ->Iterations(1);
}

}  // namespace asofx::bench

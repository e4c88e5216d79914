#include "ticks.hpp"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace asofx::bench {
namespace {

using Time = std::chrono::local_time<std::chrono::nanoseconds>;

constexpr std::size_t kSymbols = 5'000;

}  // namespace

Ticks::Ticks(std::size_t rows, std::vector<std::string> value_names, std::uint64_t seed)
    : times_(irregular_keys(rows, seed)), value_names_(std::move(value_names)) {
  const std::int64_t stretch = std::chrono::nanoseconds(std::chrono::days(1)).count();
  const double factor = static_cast<double>(stretch) / static_cast<double>(time(rows - 1) + 1);
  for (std::int64_t& key : times_.span())
    key = static_cast<std::int64_t>(static_cast<double>(key) * factor);

  std::mt19937_64 random(seed);
  std::discrete_distribution<std::size_t> rank(kSymbols, 0, kSymbols,
                                               [](double middle) { return 1 / (middle + 0.5); });
  for (std::size_t row = 0; row < rows; ++row) {
    symbols_ += 'S';
    symbols_ += std::to_string(rank(random) * 7919 % kSymbols);
    offsets_.push_back(static_cast<std::int32_t>(symbols_.size()));
  }
  for (std::size_t column = 0; column < value_names_.size(); ++column) {
    std::vector<double>& values = values_.emplace_back(rows);
    std::iota(values.begin(), values.end(), static_cast<double>(column) / 8);
  }
}

Table Ticks::table(std::size_t begin, std::size_t end) const {
  const auto size = static_cast<std::int64_t>(end - begin);
  std::vector<NamedColumn> columns{
      {"time", Column::view(kArrowFormat<Time>, size, {nullptr, times_.span().data() + begin})},
      {"symbol", Column::view("u", size, {nullptr, offsets_.data() + begin, symbols_.data()})}};
  for (std::size_t i = 0; i < values_.size(); ++i)
    columns.push_back({value_names_[i], std::span(values_[i]).subspan(begin, end - begin)});
  return Table(std::move(columns));
}

void Ticks::read(std::size_t row, std::vector<Value>& values) const {
  values.clear();
  values.emplace_back(Time(std::chrono::nanoseconds(time(row))));
  values.emplace_back(
      std::string_view(symbols_.data() + offsets_[row], symbols_.data() + offsets_[row + 1]));
  for (const std::vector<double>& column : values_) values.emplace_back(column[row]);
}

}  // namespace asofx::bench

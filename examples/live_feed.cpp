// Prices each trade of a live feed at the last quote, one message at a time.

#include <array>
#include <asofx/asofx.hpp>
#include <chrono>
#include <cstring>
#include <exception>
#include <iostream>
#include <string>
#include <string_view>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Time = std::chrono::milliseconds;  // Since the market opened.

struct Message {
  Time time;
  bool is_trade;
  std::string_view symbol;
  double price;
};

constexpr std::array<Message, 6> kFeed{{{0ms, false, "OAK", 10.5},
                                        {200ms, false, "ELM", 20.25},
                                        {900ms, true, "OAK", 10.75},
                                        {900ms, false, "OAK", 10.625},
                                        {1500ms, true, "ELM", 20.5},
                                        {3000ms, true, "ELM", 20.75}}};

asofx::Table columns(const std::string& price) {
  return asofx::Table({{"time", std::vector<Time>()},
                       {"symbol", std::vector<std::string>()},
                       {price, std::vector<double>()}});
}

double number(const asofx::Value& value) {
  double result = 0;
  std::memcpy(&result, value.bytes(), sizeof result);
  return result;
}

/// Each row has the trade's time, symbol and price, and then the bid.
void print_finished(asofx::Stream& stream) {
  for (auto row = stream.take_row(); !row.empty(); row = stream.take_row()) {
    std::cout << row[1].text() << " at " << number(row[2]);
    if (row[3].format() == "n") {
      std::cout << ", no fresh quote\n";
    } else {
      std::cout << ", bid " << number(row[3]) << '\n';
    }
  }
}

}  // namespace

int main() try {
  asofx::Stream stream({.on = "time", .by = {"symbol"}, .tolerance = 2s});
  stream.push_left(columns("price"));
  stream.push_right(columns("bid"));

  for (const Message& message : kFeed) {
    // The feed is in time order. A trade waits for the next instant: a quote may share its own.
    stream.advance(message.time);
    print_finished(stream);
    const std::array<asofx::Value, 3> row{message.time, message.symbol, message.price};
    message.is_trade ? stream.push_left(row) : stream.push_right(row);
  }
  stream.finish();
  print_finished(stream);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

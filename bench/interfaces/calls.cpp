#include "calls.h"

#include <exception>
#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>

#include "inputs.hpp"

struct asofx_bench_call {
  asofx::bench::Inputs inputs;
  asofx::bench::Call run{};
};

namespace {

std::vector<asofx::Table> cut(const asofx::Table& table, std::int64_t count) {
  std::vector<asofx::Table> pieces;
  for (std::int64_t at = 0; at < count; ++at) {
    const std::int64_t begin = at * table.rows() / count;
    std::vector<std::int64_t> rows((at + 1) * table.rows() / count - begin);
    std::iota(rows.begin(), rows.end(), begin);
    pieces.push_back(asofx::take(table, rows, 1));
  }
  return pieces;
}

}  // namespace

asofx_bench_call* asofx_bench_prepare(const char* verb, int in_c, const asofx_setting* settings,
                                      ArrowArrayStream* left, ArrowArrayStream* right,
                                      int64_t pieces) try {
  auto call = std::make_unique<asofx_bench_call>(
      asofx_bench_call{.inputs = {.left = asofx::Table::from_arrow(left),
                                  .right = asofx::Table::from_arrow(right)}});
  asofx::bench::Inputs& in = call->inputs;
  in.left_pieces = cut(in.left, pieces);
  in.right_pieces = cut(in.right, pieces);
  for (; settings->name != nullptr; ++settings) in.settings.push_back(*settings);
  in.settings.emplace_back();
  call->run = in_c != 0 ? asofx::bench::in_c(verb, in) : asofx::bench::in_cpp(verb, in);
  if (!call->run) throw std::invalid_argument("unknown verb");
  return call.release();
} catch (const std::exception& error) {
  std::cerr << verb << ": " << error.what() << '\n';
  return nullptr;
}

int64_t asofx_bench_run(const asofx_bench_call* call, int64_t times) try {
  while (--times > 0) call->run();
  return call->run();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return -1;
}

void asofx_bench_free(asofx_bench_call* call) { delete call; }

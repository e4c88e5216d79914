#include "runtime/join/sink.hpp"

#include <algorithm>

namespace asofx::detail {

Sink::Sink(const Selector& selector, Outputs outputs, std::int64_t size, const Kernels& kernels)
    : selector_(selector), outputs_(outputs), size_(size), kernels_(kernels) {}

void Sink::accept(const Neighbours& neighbours) {
  if (arrangements_.left == nullptr && arrangements_.right == nullptr) {
    accept_rows(neighbours);
  } else {
    accept_arranged(neighbours);
  }
}

void Sink::accept_arranged(Neighbours neighbours) {
  const auto find_rows = [&](kernels::Candidates& side, Block<std::int64_t>& rows) {
    if (arrangements_.right == nullptr || side.rows == nullptr) return;
    arrangements_.right->rows_at(kernels_, side.rows, neighbours.rows.size(), rows.data());
    side = {.rows = rows.data(), .keys = side.keys};
  };
  std::array<Block<std::int64_t>, 2> right_rows;
  find_rows(neighbours.behind, right_rows[0]);
  find_rows(neighbours.ahead, right_rows[1]);
  if (arrangements_.left == nullptr) {
    accept_rows(neighbours);
    return;
  }
  arrangements_.left->for_each_stretch(neighbours.rows, [&](Range rows, std::int64_t done) {
    const auto rest = [&](const auto* values) {
      return values != nullptr ? values + done : nullptr;
    };
    accept_rows(
        {.rows = rows,
         .keys = rest(neighbours.keys),
         .behind = {.rows = rest(neighbours.behind.rows), .keys = rest(neighbours.behind.keys)},
         .ahead = {.rows = rest(neighbours.ahead.rows), .keys = rest(neighbours.ahead.keys)},
         .known = rest(neighbours.known)});
  });
}

void Sink::accept_left_out(Scheduler& scheduler) {
  if (arrangements_.left == nullptr) return;
  Block<std::int64_t> none;
  Block<bool> missing;
  none.fill(-1);
  missing.fill(true);
  const kernels::Candidates nobody{.rows = none.data(), .keys = none.data()};
  for (const Range& rows : arrangements_.left->left_out()) {
    scheduler.for_each_block(rows.size(), [&](Range block, Worker&) {
      accept_rows({.rows = {rows.begin + block.begin, rows.begin + block.end},
                   .keys = none.data(),
                   .behind = needs().behind ? nobody : kernels::Candidates(),
                   .ahead = needs().ahead ? nobody : kernels::Candidates(),
                   .missing = missing.data()});
      return true;
    });
  }
}

void Sink::accept_rows(const Neighbours& neighbours) {
  const Range rows = neighbours.rows;
  CandidateBlock scratch;
  const kernels::Candidates matches = selector_.select(neighbours, scratch);
  if (outputs_.rows != nullptr && matches.rows != outputs_.rows + rows.begin)
    std::copy_n(matches.rows, rows.size(), outputs_.rows + rows.begin);
  selector_.check_decided(neighbours, matches.rows, fault_);
  if (outputs_.reasons != nullptr)
    selector_.explain(neighbours, matches.rows, outputs_.reasons + rows.begin);
  if (outputs_.ties != nullptr)
    selector_.mark_ties(neighbours, matches.rows, outputs_.ties + rows.begin);
  if (outputs_.ages != nullptr) outputs_.ages->write(neighbours, matches, fault_);
  if (outputs_.gather != nullptr) {
    RowBlock block(kernels_, matches, rows.size());
    outputs_.gather->write(rows, block);
  }
}

std::vector<std::int64_t*> Sink::spare_buffers() const {
  std::vector<std::int64_t*> spare;
  if (arrangements_.left != nullptr) return spare;  // A position's word would be another row's.
  if (outputs_.gather != nullptr) spare = outputs_.gather->spare_buffers();
  if (outputs_.rows != nullptr) spare.push_back(outputs_.rows);
  return spare;
}

std::int64_t* Sink::workspace() {
  const std::vector<std::int64_t*> spare = spare_buffers();
  return lent_ < spare.size() ? spare[lent_++] : extra_.emplace_back(size_).data();
}

void Sink::reset(Arrangements arrangements) {
  arrangements_ = arrangements;
  if (outputs_.gather != nullptr) outputs_.gather->restart();
  lent_ = 0;
  extra_.clear();
  fault_.reset();
}

}  // namespace asofx::detail

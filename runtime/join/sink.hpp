#pragma once

#include <cstdint>
#include <vector>

#include "runtime/gather/gather.hpp"
#include "runtime/join/age.hpp"
#include "runtime/join/arrangement.hpp"
#include "runtime/join/selector.hpp"

namespace asofx::detail {

/// Where the matches of all left rows go. Each is optional.
struct Outputs {
  std::int64_t* rows = nullptr;
  const Gather* gather = nullptr;
  const Ages* ages = nullptr;
  Reason* reasons = nullptr;  ///< Not for previous rows.
  bool* ties = nullptr;       ///< As `Selector::mark_ties` gives them.
};

/// The orders in which a strategy is given the sides. Null for a side that it is given as it is.
struct Arrangements {
  const Arrangement* left = nullptr;
  const Arrangement* right = nullptr;
};

/// Takes a strategy's neighbours, and selects and gathers while the block is in cache.
class Sink {
 public:
  Sink(const Selector& selector, Outputs outputs, std::int64_t size, const Kernels& kernels);

  [[nodiscard]] const Selector& selector() const { return selector_; }
  [[nodiscard]] const Needs& needs() const { return selector_.needs(); }

  /// Tasks call this at once, and in the end have covered each left row once.
  void accept(const Neighbours& neighbours);

  /// Covers the rows that the left's arrangement leaves out.
  void accept_left_out(Scheduler& scheduler);

  /// Where to put the one neighbour of these rows so that it need not be copied; else `scratch`.
  [[nodiscard]] std::int64_t* place_for(Range rows, std::int64_t* scratch) const {
    return outputs_.rows != nullptr && selector_.passes_through() && arrangements_.left == nullptr
               ? outputs_.rows + rows.begin
               : scratch;
  }

  /// A word for each left row, a different one at each call. It is the strategy's until that row
  /// is accepted, for it is borrowed from the result where possible.
  std::int64_t* workspace();

  /// Whether the next `workspace` takes no memory.
  [[nodiscard]] bool can_lend() const { return lent_ < spare_buffers().size(); }

  /// Starts over, for another strategy. That gives positions in place of a side's rows if the side
  /// has an arrangement.
  void reset(Arrangements arrangements = {});

  /// Of an undecided match, or of an age that does not fit.
  [[nodiscard]] const FirstFault& fault() const { return fault_; }

 private:
  [[nodiscard]] std::vector<std::int64_t*> spare_buffers() const;
  void accept_arranged(Neighbours neighbours);
  void accept_rows(const Neighbours& neighbours);

  const Selector& selector_;
  Arrangements arrangements_;
  Outputs outputs_;
  std::int64_t size_;
  const Kernels& kernels_;
  std::size_t lent_ = 0;
  std::vector<Buffer<std::int64_t>> extra_;
  FirstFault fault_;
};

}  // namespace asofx::detail

#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "asofx/stream.hpp"
#include "differential/case.hpp"
#include "differential/dice.hpp"
#include "stream/batches.hpp"
#include "stream/promptness.hpp"
#include "stream/taken.hpp"

namespace asofx::testing {

/// Makes one call of a stream, which may be repeated until it returns.
using Caller = std::function<void(const std::function<void()>&)>;

/// The column that an input's watermark is about.
const reference::Column& watermarked(const reference::Table& table, Side side);

/// Drives a stream through whole inputs: the dice choose the batches, their interleaving, the
/// watermarks, and when to take, to ask, to save, and to try a batch that must be refused.
class Feed {
 public:
  /// `tables` are the left and each right, and outlive the feed. If late rows are counted, some
  /// watermarks are false.
  Feed(std::span<const reference::Table* const> tables, const std::vector<Options>& joins,
       StreamOptions options, Dice& dice, Caller caller);

  /// Throws what the stream throws. With a rule for each right table, rows must come when due.
  void run(std::span<const Promptness> rules);

  [[nodiscard]] const Taken& taken() const { return taken_; }
  /// The rows of an input that lay below its watermark.
  [[nodiscard]] const RowList& late(std::size_t input) const { return inputs_[input].late; }
  /// The last calls, for a report.
  [[nodiscard]] std::string history() const;

 private:
  struct Input {
    Input(const reference::Table& table, std::size_t number, Encodings encodings, Dice& dice);

    std::size_t index;  ///< 0 for the left.
    const reference::Column& clock;
    std::vector<reference::Cell> least_from;  ///< For each row, the least clock from there on.
    Batches batches;
    Told told{};
    bool has_columns = false;
    RowList late{};
  };

  void call(std::string name, const std::function<void()>& step);
  Input& choose_input();
  void push_batch(Input& input, const RowList& rows);
  void push(Input& input);
  void push_late_row(Input& input);
  void advance(Input& input);
  void finish(Input& input);
  void take();
  void take_all();
  void save();

  Dice& dice_;
  Caller caller_;
  StreamOptions options_;
  Encodings encodings_;
  std::size_t most_rows_;  ///< In a batch.
  std::size_t one_save_in_;
  std::size_t one_take_in_;
  bool untyped_;
  std::deque<Input> inputs_;
  std::span<const Promptness> rules_;
  Stream stream_;
  Taken taken_;
  std::deque<std::string> history_;
};

}  // namespace asofx::testing

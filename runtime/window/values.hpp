#pragma once

// Reads the right columns that a statistic is of, in the order of the runs.

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>

#include "kernels/prefetch.hpp"
#include "runtime/gather/values.hpp"
#include "runtime/keys/key_type.hpp"
#include "runtime/runs/runs.hpp"

namespace asofx::detail {

/// How numbers in natural form read as numbers.
enum class Number : std::uint8_t { whole, biased, real };

inline double to_double(Number number, std::int64_t natural) {
  if (number == Number::real) return natural_to_double(natural);
  return number == Number::whole
             ? static_cast<double>(natural)
             : static_cast<double>(static_cast<std::uint64_t>(natural ^ INT64_MIN));
}

/// A right column, without dictionary or run-end encoding. Immutable: threads share it.
class ValueColumn {
 public:
  explicit ValueColumn(Column plain);

  [[nodiscard]] const Type& type() const { return column_.data().type; }
  [[nodiscard]] bool may_have_nulls() const { return may_have_nulls_; }
  [[nodiscard]] Number number() const;

  /// In natural form; booleans are 0 and 1. Only for these and the types that can be keys.
  void read(RowBlock& rows, std::int64_t* out) const;

  /// Clears `valid` for each row that is null.
  void strike_nulls(RowBlock& rows, bool* valid) const;

 private:
  Column column_;
  std::shared_ptr<const Locator> locator_;
  std::optional<KeyType> key_type_;
  std::optional<FixedValues> values_;
  bool may_have_nulls_;
};

/// Right rows, side by side.
struct Cells {
  template <class Visit>
  void for_each_valid(Range range, Visit visit) const {
    if (valid == nullptr) {
      for (std::int64_t i = range.begin; i < range.end; ++i) visit(i);
      return;
    }
    for (std::int64_t i = range.begin; i < range.end; ++i) {
      if (valid[i]) visit(i);
    }
  }

  std::int64_t* values = nullptr;
  std::int64_t* weights = nullptr;
  bool* valid = nullptr;  ///< Null if all are.
  Number number = Number::whole;
  Number weight_number = Number::whole;
};

/// What a statistic reads of each right row.
struct Subject {
  const ValueColumn* column = nullptr;
  const ValueColumn* weight = nullptr;
  bool wants_rows = false;  ///< The row's number in place of its value.
};

/// Reads a subject at positions of the runs. Immutable: threads share it.
class CellReader {
 public:
  /// Copies all rows into the order of the runs if reading `rows_read` of them would cost more.
  CellReader(const Subject& subject, const RunSet& runs, std::int64_t rows_read,
             Scheduler& scheduler);

  /// Collects positions, at most a block of them, to read them at once.
  class Batch {
   public:
    /// `add` may look at this many positions past those that it is given.
    static constexpr std::int64_t kStride = 4;

    explicit Batch(const CellReader& reader) : reader_(reader) {}

    [[nodiscard]] bool has_room(std::int64_t rows) const { return size_ + rows <= kBlockRows; }

    /// Starts to fetch what `add` or its caller will read.
    void prefetch(std::int64_t position) const {
      const std::int64_t* first = reader_.copy_ ? reader_.copy_->values : reader_.runs_.rows();
      if (first != nullptr) kernels::prefetch_ahead(first, static_cast<std::size_t>(position));
    }

    /// Returns where the next `read` gives these positions.
    Range add(Range positions) {
      if (reader_.copy_) return positions;
      const Range place{size_, size_ + positions.size()};
      std::int64_t* __restrict out = rows_.data() + size_;
      const std::int64_t* rows = reader_.runs_.rows();
      if (rows != nullptr && positions.end + kStride <= reader_.runs_.size()) {
        // Whole strides, so that the loop ends alike for most narrow windows.
        std::int64_t i = 0;
        do {
          std::memcpy(out + i, rows + positions.begin + i, kStride * sizeof *rows);
          i += kStride;
        } while (i < place.size());
      } else if (rows != nullptr) {
        for (std::int64_t i = 0; i < place.size(); ++i) out[i] = rows[positions.begin + i];
      } else {
        for (std::int64_t i = 0; i < place.size(); ++i) out[i] = positions.begin + i;
      }
      size_ = place.end;
      return place;
    }

    /// Empties the batch. The result lasts until the next call.
    Cells read();

   private:
    friend class CellReader;

    alignas(64) std::array<std::int64_t, kBlockRows + kStride> rows_;
    Block<std::int64_t> values_;
    Block<std::int64_t> weights_;
    Block<bool> valid_;
    const CellReader& reader_;
    std::int64_t size_ = 0;
  };

 private:
  [[nodiscard]] bool may_have_nulls() const;
  /// These arrays, less the ones that the subject has no use for.
  [[nodiscard]] Cells cells_in(std::int64_t* values, std::int64_t* weights, bool* valid) const;
  void fill(const Batch& batch, const Cells& out, std::int64_t first) const;

  Subject subject_;
  const RunSet& runs_;
  const Kernels& kernels_;
  Buffer<std::int64_t> values_;
  Buffer<std::int64_t> weights_;
  Buffer<bool> valid_;
  std::optional<Cells> copy_;  ///< Of all positions, in the buffers above.
};

}  // namespace asofx::detail

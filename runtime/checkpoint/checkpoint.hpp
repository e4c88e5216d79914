#pragma once

// The stored form of a stream's or a merger's state. docs/checkpoints.md describes the format.

#include <cstdint>
#include <string>
#include <string_view>

#include "asofx/options.hpp"
#include "asofx/table.hpp"

namespace asofx::detail {

enum class CheckpointKind : std::uint8_t { stream = 1, merger = 2 };

/// Raise it with any change to what any kind writes.
inline constexpr std::int64_t kCheckpointVersion = 1;
inline constexpr std::int64_t kMaxCheckpointBytes = std::int64_t{256} << 30;

/// Appends values, which a `CheckpointReader` gives back in the same order.
class CheckpointWriter {
 public:
  explicit CheckpointWriter(CheckpointKind kind);

  void integer(std::int64_t value);
  void text(std::string_view value);
  /// Writes the rows' own bytes and whole dictionaries. Chunks may be joined.
  void table(const Table& table);
  /// Leaves out `instruction_set`, which describes this machine, and `interrupted`.
  void options(const Options& options);

  /// Room for `size` more bytes, all zero, until the next call.
  [[nodiscard]] char* append(std::int64_t size);

  /// The checkpoint. The writer is spent.
  [[nodiscard]] std::string finish();

 private:
  void require_room(std::int64_t size) const;

  std::string bytes_;
};

/// Every failure is `ErrorCode::bad_checkpoint`. What it returns is a copy, and takes time and
/// memory in proportion to the bytes read: a table has at most 8 rows for each of its bytes.
class CheckpointReader {
 public:
  /// Checks the envelope. `checkpoint` must outlive the reader.
  CheckpointReader(std::string_view checkpoint, CheckpointKind kind);
  /// Of any kind.
  explicit CheckpointReader(std::string_view checkpoint);

  [[nodiscard]] std::string_view note() const { return note_; }

  std::int64_t integer();
  /// An integer from 0 up to the bytes that remain: for a number of things that follow.
  std::int64_t count();
  std::string text();
  Table table();
  /// They have passed `validate`.
  Options options();

  /// The next `items` * `width` bytes, in place.
  std::string_view bytes(std::int64_t items, std::int64_t width = 1);

  /// Nothing may remain.
  void finish();

  /// For content that no writer gives, under a right checksum.
  [[noreturn]] static void refuse(std::string_view what);

 private:
  std::string_view rest_;
  std::int64_t kind_ = 0;
  std::string_view note_;
};

}  // namespace asofx::detail

#pragma once

#include <arrow/buffer.h>

#include <memory>

#include "cli/files/spool.hpp"

namespace asofx::cli {

/// A whole file, read without copying.
class Mapping {
 public:
  explicit Mapping(const File& file);

  /// The buffers that it gives keep the mapping alive.
  [[nodiscard]] File reader() const;

  /// Keeps the pages read so far from counting as this process's memory. They stay readable.
  void release_pages() const;

 private:
  std::shared_ptr<arrow::Buffer> bytes_;
  void* pages_ = nullptr;  ///< Null if the file was in memory already.
};

}  // namespace asofx::cli

#pragma once

#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "cli/files/spool.hpp"

namespace asofx::cli {

using ByteStream = std::shared_ptr<arrow::io::InputStream>;

/// The contents of a file or pipe, or of standard input for "-", decompressed if need be. They can
/// be read many times, for which a pipe is copied. A regular file is open only while it is read.
class Bytes {
 public:
  explicit Bytes(std::string path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::int64_t stored_size() const { return stored_size_; }

  /// From the start. `stored`, if given, is set to the stream of the bytes before decompression.
  [[nodiscard]] ByteStream stream(ByteStream* stored = nullptr) const;

  /// For random access. A compressed file is unpacked into a temporary copy.
  [[nodiscard]] File file() const;

 private:
  [[nodiscard]] File stored_file() const;

  std::string path_;
  File held_;
  std::int64_t stored_size_ = 0;
  std::shared_ptr<arrow::util::Codec> codec_;
};

}  // namespace asofx::cli

#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <cstdint>
#include <memory>
#include <string>

namespace asofx::cli {

using File = std::shared_ptr<arrow::io::RandomAccessFile>;

/// Keeps bytes for reading again: a few in memory, more in a temporary file that has no name.
class Spool : public arrow::io::OutputStream {
 public:
  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override;
  arrow::Status Close() override { return arrow::Status::OK(); }
  arrow::Result<std::int64_t> Tell() const override { return size_; }
  bool closed() const override { return false; }

  /// All that was written. Call it once.
  File finish();

 private:
  arrow::Status spill();

  std::string held_;
  std::int64_t size_ = 0;
  std::shared_ptr<arrow::io::FileOutputStream> writer_;
};

}  // namespace asofx::cli

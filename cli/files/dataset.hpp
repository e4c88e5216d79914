#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "cli/files/read.hpp"

namespace asofx::cli {

/// An error about a file, whose row counts within that file.
struct FileError : Error {
  FileError(const Error& error, std::string file) : Error(error), path(std::move(file)) {}
  std::string path;
};

struct Batch {
  ArrowTable table{};  ///< Null after the last.
  std::int64_t first_row = 0;
  double share_read = 1;
};

/// One input: a file, or the files of a folder or glob, one after another and with the same
/// columns. It can be read any number of times. It throws `FileError`.
class Dataset {
 public:
  /// Reads the start of each file. `output` is the path that the command writes.
  Dataset(Source source, Request request, const std::string& output);

  [[nodiscard]] const Source& source() const { return source_; }
  [[nodiscard]] const Request& request() const { return request_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }

  /// Of all its files together.
  [[nodiscard]] const Outline& outline() const { return outline_; }

  /// Whether the column is text whose type is left to its cells: in CSV, or in folders' names.
  [[nodiscard]] bool is_untyped(const std::string& name) const;

  /// Goes to the first row, from which `next` will give about `batch_bytes` at a time.
  void rewind(std::int64_t batch_bytes);

  /// A batch of one row or more.
  Batch next();

  /// For an error whose row counts through all files. It may be called while `next` runs.
  [[nodiscard]] FileError locate(const Error& error) const;

 private:
  [[nodiscard]] std::unique_ptr<FileReader> open(const Bytes& bytes) const;
  [[nodiscard]] ArrowTable complete(const ArrowTable& rows) const;

  Source source_;
  Request request_;
  std::vector<Bytes> files_;
  Outline outline_;
  ArrowTable partitions_;  ///< A row for each file.
  Schema schema_;          ///< That of `outline_`, then that of `partitions_`.

  std::int64_t batch_bytes_ = 0;
  std::size_t file_ = 0;
  std::unique_ptr<FileReader> reader_;
  std::int64_t rows_read_ = 0;
  mutable std::mutex mutex_;
  std::vector<std::int64_t> first_rows_;  ///< Of the files reached so far, in any pass.
};

}  // namespace asofx::cli

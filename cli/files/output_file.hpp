#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>

namespace asofx::cli {

/// Where a result goes. A regular file is written under another name beside its place, and moved
/// there by `commit`; an exception or a fatal signal before that removes it. Standard output ("-"),
/// pipes and devices are written directly. Only one may exist at a time.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  OutputFile(OutputFile&&) = delete;
  OutputFile& operator=(OutputFile&&) = delete;
  ~OutputFile();

  [[nodiscard]] bool is_terminal() const;

  /// Whether nobody sees what is written before `commit`, so that `clear` can take it back.
  [[nodiscard]] bool is_draft() const { return !draft_.empty(); }
  void clear() const;

  /// Closing the stream leaves the file open. What is written to a closed stream is dropped.
  [[nodiscard]] std::shared_ptr<arrow::io::OutputStream> stream() const;

  void commit();

 private:
  void open_draft();

  int descriptor_ = -1;
  std::string destination_;
  std::string draft_;
  bool replaces_ = false;
};

}  // namespace asofx::cli

#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>

#include "cli/files/output_file.hpp"
#include "cli/support/columns.hpp"
#include "cli/support/progress.hpp"

namespace asofx::cli {

/// An output, and what the user said about it.
struct Destination {
  std::string path = "-";
  std::string format{};  ///< Empty to go by the path's extension.
};

enum class Format : std::uint8_t { csv, tsv, parquet, arrow, arrows };

using Sink = std::shared_ptr<arrow::io::OutputStream>;

/// Writes the rows of one table, a part at a time, in one format.
class Encoder {
 public:
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  Encoder(Encoder&&) = delete;
  Encoder& operator=(Encoder&&) = delete;
  virtual ~Encoder() = default;

  /// Advances `progress` by a whole stage.
  virtual void write(const ArrowTable& rows, Progress& progress) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Encoder> csv_encoder(const Schema& schema, const Sink& sink, char separator);
std::unique_ptr<Encoder> parquet_encoder(const Schema& schema, const Sink& sink);
std::unique_ptr<Encoder> ipc_encoder(const Schema& schema, const Sink& sink, bool as_stream);

/// Writes one table. Make it before the work starts, so that a bad destination is refused at once.
class TableWriter {
 public:
  explicit TableWriter(const Destination& destination);
  TableWriter(const TableWriter&) = delete;
  TableWriter& operator=(const TableWriter&) = delete;
  TableWriter(TableWriter&&) = delete;
  TableWriter& operator=(TableWriter&&) = delete;
  ~TableWriter() { abandon(); }

  [[nodiscard]] bool is_text() const { return format_ == Format::csv || format_ == Format::tsv; }
  [[nodiscard]] bool is_terminal() const { return file_->is_terminal(); }

  /// Appends the whole table, and commits it.
  void write(const ArrowTable& table, Progress& progress);

  void append(const ArrowTable& rows, Progress& progress);
  /// After at least one `append`.
  void commit();

  [[nodiscard]] bool can_restart() const { return file_->is_draft(); }
  /// Takes back all that was appended.
  void restart();

 private:
  void abandon() noexcept;

  std::string path_;
  Format format_ = Format::csv;
  std::shared_ptr<arrow::util::Codec> codec_;
  std::unique_ptr<OutputFile> file_;
  Sink raw_sink_;
  Sink sink_;
  std::unique_ptr<Encoder> encoder_;
};

}  // namespace asofx::cli

#include <arrow/ipc/reader.h>
#include <arrow/table.h>

#include <algorithm>

#include "cli/files/mapping.hpp"
#include "cli/files/read.hpp"
#include "cli/support/failure.hpp"

namespace asofx::cli {
namespace {

namespace ipc = arrow::ipc;

class IpcReader : public FileReader {
 public:
  IpcReader(const Reading& reading, bool is_stream) : reading_(reading) {
    const File file = is_stream ? nullptr : mapping_.emplace(reading.bytes.file()).reader();
    const auto open = [&](const ipc::IpcReadOptions& options) {
      if (is_stream) {
        stream_ =
            unwrap(ipc::RecordBatchStreamReader::Open(reading.bytes.stream(&stored_), options));
        return stream_->schema();
      }
      file_ = unwrap(ipc::RecordBatchFileReader::Open(file, options));
      return file_->schema();
    };
    auto options = ipc::IpcReadOptions::Defaults();
    const Schema schema = open(options);
    options.included_fields = reading.select(schema->field_names());
    if (std::ssize(options.included_fields) == schema->num_fields()) {
      outline_.schema = schema;
      outline_.least_bytes = reading.bytes.stored_size() / 2;  // Half, for the batches' headers.
    } else {
      outline_.schema = open(options);
    }
  }

  [[nodiscard]] Outline outline() const override { return outline_; }

  ArrowTable next() override {
    if (mapping_) mapping_->release_pages();
    std::vector<ArrowTable> tables;
    for (std::int64_t bytes = 0; bytes < reading_.batch_bytes;) {
      const auto batch = next_batch();
      if (!batch) break;
      tables.push_back(unwrap(arrow::Table::FromRecordBatches({batch})));
      check(tables.back()->ValidateFull());  // The offsets and indices come straight from the file.
      bytes += std::max(bytes_of(tables.back()), kBatchOverhead);
    }
    return tables.empty() ? nullptr : concatenate(tables);
  }

  [[nodiscard]] double share_read() const override {
    if (file_) return static_cast<double>(batches_read_) / std::max(file_->num_record_batches(), 1);
    return static_cast<double>(unwrap(stored_->Tell())) /
           static_cast<double>(reading_.bytes.stored_size());
  }

 private:
  static constexpr std::int64_t kBatchOverhead = 1024;

  std::shared_ptr<arrow::RecordBatch> next_batch() {
    if (stream_) return unwrap(stream_->Next());
    if (batches_read_ == file_->num_record_batches()) return nullptr;
    return unwrap(file_->ReadRecordBatch(batches_read_++));
  }

  Reading reading_;
  std::optional<Mapping> mapping_;
  ByteStream stored_;
  std::shared_ptr<ipc::RecordBatchStreamReader> stream_;
  std::shared_ptr<ipc::RecordBatchFileReader> file_;
  int batches_read_ = 0;
  Outline outline_;
};

}  // namespace

std::unique_ptr<FileReader> open_ipc(const Reading& reading, bool is_stream) {
  return std::make_unique<IpcReader>(reading, is_stream);
}

}  // namespace asofx::cli

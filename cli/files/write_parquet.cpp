#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/writer.h>

#include "cli/files/write.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

constexpr std::int64_t kRowGroupRows = 1 << 19;
constexpr std::int64_t kRowGroupBytes = 128 << 20;  ///< A group is held until it is whole.
constexpr std::int64_t kValuesAtOnce = 1 << 13;

std::shared_ptr<parquet::WriterProperties> cheap_encodings(const Schema& schema) {
  parquet::WriterProperties::Builder builder;
  builder.compression(arrow::Compression::SNAPPY)
      ->max_row_group_length(kRowGroupRows)
      ->write_batch_size(kValuesAtOnce);
  for (const auto& field : schema->fields()) {
    // Times and measurements seldom repeat, so hashing them costs more than the rest of the write.
    if (arrow::is_primitive(field->type()->id())) builder.disable_dictionary(field->name());
  }
  return builder.build();
}

class ParquetEncoder : public Encoder {
 public:
  ParquetEncoder(const Schema& schema, const Sink& sink)
      : writer_(unwrap(parquet::arrow::FileWriter::Open(*schema, arrow::default_memory_pool(), sink,
                                                        cheap_encodings(schema),
                                                        parquet::ArrowWriterProperties::Builder()
                                                            .store_schema()
                                                            ->set_use_threads(thread_count() > 1)
                                                            ->build()))),
        sink_(sink) {}

  void write(const ArrowTable& table, Progress& progress) override {
    if (const std::int64_t flushed = unwrap(sink_->Tell()); flushed != flushed_) {
      flushed_ = flushed;
      held_bytes_ = 0;
    } else if (held_bytes_ > kRowGroupBytes && table->num_rows() > 0) {
      check(writer_->NewBufferedRowGroup());
    }
    held_bytes_ += bytes_of(table);
    arrow::TableBatchReader batches(table);
    batches.set_chunksize(kRowGroupRows);
    while (const auto batch = unwrap(batches.Next())) {
      check(writer_->WriteRecordBatch(*batch));  // Encodes the columns in parallel.
      progress.advance(static_cast<double>(batch->num_rows()) /
                       static_cast<double>(std::max<std::int64_t>(table->num_rows(), 1)));
    }
  }

  void finish() override { check(writer_->Close()); }

 private:
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  Sink sink_;
  std::int64_t flushed_ = 0;
  std::int64_t held_bytes_ = 0;  ///< Given to the writer since it last wrote to the sink.
};

}  // namespace

std::unique_ptr<Encoder> parquet_encoder(const Schema& schema, const Sink& sink) {
  return std::make_unique<ParquetEncoder>(schema, sink);
}

}  // namespace asofx::cli

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type_traits.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <stdexcept>

#include "cli/files/shared_columns.hpp"
#include "cli/files/write.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"
#include "cli/support/parallel.hpp"
#include "cli/support/types.hpp"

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

/// Readers restore only a dictionary of text or bytes, and in another lose the unit of a duration.
Type storable(const Type& type) {
  const auto* list = dynamic_cast<const arrow::FixedSizeListType*>(type.get());
  if (list != nullptr && list->list_size() == 0) {
    throw std::runtime_error("Arrow writes lists of fixed size 0 wrongly");
  }
  return arrow::is_base_binary_like(value_type(type)->id()) ? type : value_type(type);
}

bool is_fixed_list(const arrow::DataType& type) {
  return type.id() == arrow::Type::FIXED_SIZE_LIST;
}

/// Whether a fixed-size list in it, or something around one, is null.
bool lacks_fixed_list(const std::shared_ptr<arrow::ArrayData>& array) {
  return contains(array->type, is_fixed_list) &&
         (array->GetNullCount() > 0 || std::ranges::any_of(array->child_data, lacks_fixed_list));
}

Type plain_list(const Type& type) {
  return is_fixed_list(*type) ? arrow::list(type->field(0)) : type;
}

class ParquetEncoder : public Encoder {
 public:
  ParquetEncoder(const Schema& schema, const Sink& sink)
      : schema_(rewrite(schema, storable)),
        declared_(schema_->fields()),
        writer_(unwrap(parquet::arrow::FileWriter::Open(*schema_, arrow::default_memory_pool(),
                                                        sink, cheap_encodings(schema_),
                                                        parquet::ArrowWriterProperties::Builder()
                                                            .store_schema()
                                                            ->set_use_threads(thread_count() > 1)
                                                            ->build()))),
        sink_(sink) {}

  void write(const ArrowTable& rows, Progress& progress) override {
    const ArrowTable table = arrow::Table::Make(schema_, conform(rows, schema_), rows->num_rows());
    declare_lists(table);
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

  void finish() override {
    const Schema declared = arrow::schema(declared_, schema_->metadata());
    if (!declared->Equals(schema_)) {
      const std::string bytes = unwrap(arrow::ipc::SerializeSchema(*declared))->ToString();
      check(writer_->AddKeyValueMetadata(
          arrow::key_value_metadata({"ARROW:schema"}, {arrow::util::base64_encode(bytes)})));
    }
    check(writer_->Close());
  }

 private:
  /// Arrow 25 writes a null fixed-size list and cannot read it (apache/arrow#35692). Parquet stores
  /// all lists alike, so it is enough that the footer calls those of such a column plain lists.
  void declare_lists(const ArrowTable& table) {
    auto field = declared_.begin();
    for (const Chunks& column : table->columns()) {
      if (std::ranges::any_of(column->chunks(), lacks_fixed_list, &arrow::Array::data)) {
        *field = (*field)->WithType(rewrite((*field)->type(), plain_list));
      }
      ++field;
    }
  }

  Schema schema_;
  arrow::FieldVector declared_;  ///< What readers will be told.
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
  Sink sink_;
  std::int64_t flushed_ = 0;
  std::int64_t held_bytes_ = 0;  ///< Given to the writer since it last wrote to the sink.
};

}  // namespace

std::unique_ptr<Encoder> parquet_encoder(const Schema& schema, const Sink& sink) {
  for (const std::string& name : schema->field_names()) {
    if (schema->GetFieldIndex(name) >= 0) continue;
    throw std::runtime_error("several columns are named " + in_quotes(name) +
                             ", which readers of Parquet refuse; rename all but one");
  }
  return std::make_unique<ParquetEncoder>(schema, sink);
}

}  // namespace asofx::cli

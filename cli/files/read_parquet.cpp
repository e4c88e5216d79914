#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>
#include <parquet/size_statistics.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

#include "cli/files/mapping.hpp"
#include "cli/files/read.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/parallel.hpp"

namespace asofx::cli {
namespace {

/// The size of a row does not always show in the file, so the rows decoded at once are limited too.
constexpr std::int64_t kMostChunkRows = 1 << 20;

std::unique_ptr<parquet::arrow::FileReader> open_reader(const File& file, const Request& request) {
  parquet::ReaderProperties file_properties;
  file_properties.set_page_checksum_verification(true);
  parquet::arrow::FileReaderBuilder builder;
  check(builder.Open(file, file_properties));

  parquet::ArrowReaderProperties properties;
  properties.set_pre_buffer(false);
  const auto metadata = builder.raw_reader()->metadata();
  for (const std::string& name : request.compared_only) {
    const int leaf = metadata->schema()->ColumnIndex(name);
    if (leaf >= 0 && metadata->num_row_groups() > 0 &&
        metadata->RowGroup(0)->ColumnChunk(leaf)->has_dictionary_page()) {
      properties.set_read_dictionary(leaf, true);
    }
  }
  return unwrap(builder.properties(properties)->Build());
}

template <class Typed>
std::optional<KeyRange> range_as(const parquet::Statistics* statistics) {
  const auto* typed = dynamic_cast<const Typed*>(statistics);
  if (typed == nullptr || !typed->HasMinMax()) return std::nullopt;
  return KeyRange(typed->min(), typed->max());
}

std::optional<KeyRange> key_range(const parquet::FileMetaData& metadata, const std::string& key) {
  const int leaf = metadata.schema()->ColumnIndex(key);
  if (leaf < 0 || metadata.schema()->Column(leaf)->sort_order() != parquet::SortOrder::SIGNED) {
    return std::nullopt;
  }
  constexpr long double kInfinity = std::numeric_limits<long double>::infinity();
  KeyRange all(kInfinity, -kInfinity);
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    if (metadata.RowGroup(group)->num_rows() == 0) continue;
    const auto statistics = metadata.RowGroup(group)->ColumnChunk(leaf)->statistics();
    auto range = range_as<parquet::Int64Statistics>(statistics.get());
    if (!range) range = range_as<parquet::Int32Statistics>(statistics.get());
    if (!range) range = range_as<parquet::DoubleStatistics>(statistics.get());
    if (!range) return std::nullopt;
    all = {std::min(all.first, range->first), std::max(all.second, range->second)};
  }
  return all;
}

/// A guess. Older files do not tell how long the strings of a dictionary are once repeated.
std::int64_t decoded_bytes(const parquet::ColumnChunkMetaData& chunk) {
  std::int64_t bytes = chunk.num_values() * 8;
  if (chunk.type() == parquet::Type::BYTE_ARRAY) {
    const auto sizes = chunk.size_statistics();
    const auto told = sizes ? sizes->unencoded_byte_array_data_bytes : std::nullopt;
    bytes += told.value_or(chunk.num_values() * 64);
  }
  return std::max(bytes, chunk.total_uncompressed_size());
}

class ParquetReader : public FileReader {
 public:
  explicit ParquetReader(const Reading& reading)
      : reading_(reading),
        mapping_(reading.bytes.file()),
        reader_(open_reader(mapping_.reader(), reading.request)),
        metadata_(reader_->parquet_reader()->metadata()) {
    Schema schema;
    check(reader_->GetSchema(&schema));
    const std::vector<int> needed = reading.select(schema->field_names());
    schema_ = select_fields(schema, needed);

    const parquet::SchemaDescriptor& descriptor = *metadata_->schema();
    leaves_.resize(needed.size());
    for (int leaf = 0; leaf < descriptor.num_columns(); ++leaf) {
      const int field = descriptor.group_node()->FieldIndex(*descriptor.GetColumnRoot(leaf));
      const auto at = std::ranges::lower_bound(needed, field);
      if (at == needed.end() || *at != field) continue;
      leaves_[static_cast<std::size_t>(at - needed.begin())].push_back(leaf);
    }
  }

  [[nodiscard]] Outline outline() const override {
    std::int64_t row_bytes = 0;
    for (const auto& field : schema_->fields())
      row_bytes += std::max(field->type()->byte_width(), 0);
    const auto key = schema_->GetFieldByName(reading_.request.key);
    return {.schema = schema_,
            .rows = metadata_->num_rows(),
            .least_bytes = row_bytes * metadata_->num_rows(),
            .keys = key_range(*metadata_, reading_.request.key),
            .key_type = key ? key->type() : nullptr};
  }

  ArrowTable next() override {
    std::vector<Slice> slices;
    for (std::int64_t room = reading_.batch_bytes; room > 0 && open_next_group();) {
      const std::int64_t chunks = std::max<std::int64_t>(room / row_bytes_ / chunk_rows_, 1);
      const std::int64_t rows = std::min(chunks * chunk_rows_, rows_left_);
      slices.push_back({.columns = columns_, .rows = rows});
      rows_left_ -= rows;
      room = rows_left_ > 0 ? 0 : room - (rows * row_bytes_);
    }
    if (slices.empty()) return nullptr;

    // One task for each column of each row group.
    const std::size_t width = leaves_.size();
    std::vector<arrow::ArrayVector> pieces(width * slices.size());
    parallel_for(static_cast<int>(pieces.size()), [&](int task) {
      const auto piece = static_cast<std::size_t>(task);
      const Slice& slice = slices[piece / width];
      pieces[piece] = read_rows(*slice.columns[piece % width], slice.rows);
    });

    mapping_.release_pages();

    std::vector<Chunks> columns;
    for (std::size_t column = 0; column < width; ++column) {
      arrow::ArrayVector chunks;
      for (std::size_t piece = column; piece < pieces.size(); piece += width) {
        chunks.insert(chunks.end(), pieces[piece].begin(), pieces[piece].end());
      }
      columns.push_back(unwrap(arrow::ChunkedArray::Make(chunks)));
    }
    std::int64_t rows = 0;
    for (const Slice& slice : slices) rows += slice.rows;
    rows_read_ += rows;
    ArrowTable table = arrow::Table::Make(schema_, columns, rows);
    check(table->Validate());
    return table;
  }

  [[nodiscard]] double share_read() const override {
    return static_cast<double>(rows_read_) /
           static_cast<double>(std::max<std::int64_t>(metadata_->num_rows(), 1));
  }

 private:
  using ColumnReaders = std::vector<std::shared_ptr<arrow::RecordBatchReader>>;

  /// The next rows of one row group.
  struct Slice {
    ColumnReaders columns;
    std::int64_t rows;
  };

  static arrow::ArrayVector read_rows(arrow::RecordBatchReader& column, std::int64_t rows) {
    arrow::ArrayVector chunks;
    for (; rows > 0; rows -= chunks.back()->length()) {
      const auto batch = unwrap(column.Next());
      if (!batch) throw std::runtime_error("a column has fewer rows than its row group");
      chunks.push_back(batch->column(0));
    }
    return chunks;
  }

  /// Unless the open one has rows left. False after the last.
  bool open_next_group() {
    for (; rows_left_ <= 0; ++next_group_) {
      if (next_group_ == metadata_->num_row_groups()) return false;
      rows_left_ = metadata_->RowGroup(next_group_)->num_rows();
      if (rows_left_ <= 0) continue;
      if (chunk_rows_ == 0) choose_chunk_rows();
      columns_.clear();
      for (const std::vector<int>& leaves : leaves_) {
        columns_.push_back(unwrap(reader_->GetRecordBatchReader({next_group_}, leaves)));
      }
    }
    return true;
  }

  /// By the file's widest rows, since all row groups share the setting.
  void choose_chunk_rows() {
    for (int number = 0; number < metadata_->num_row_groups(); ++number) {
      const auto group = metadata_->RowGroup(number);
      std::int64_t bytes = 0;
      for (const std::vector<int>& leaves : leaves_) {
        for (const int leaf : leaves) {
          bytes += decoded_bytes(*group->ColumnChunk(leaf));
        }
      }
      if (group->num_rows() > 0) row_bytes_ = std::max(row_bytes_, bytes / group->num_rows());
    }
    chunk_rows_ = std::clamp<std::int64_t>(reading_.batch_bytes / row_bytes_, 1, kMostChunkRows);
    reader_->set_batch_size(chunk_rows_);
  }

  Reading reading_;
  Mapping mapping_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  Schema schema_;
  std::vector<std::vector<int>> leaves_;  ///< Parquet's columns for each of `schema_`.
  std::int64_t row_bytes_ = 1;
  std::int64_t chunk_rows_ = 0;
  int next_group_ = 0;
  ColumnReaders columns_;  ///< Of the open row group.
  std::int64_t rows_left_ = 0;
  std::int64_t rows_read_ = 0;
};

}  // namespace

std::unique_ptr<FileReader> open_parquet(const Reading& reading) {
  return std::make_unique<ParquetReader>(reading);
}

}  // namespace asofx::cli

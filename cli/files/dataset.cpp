#include "cli/files/dataset.hpp"

#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/table.h>

#include <algorithm>
#include <new>
#include <numeric>

#include "cli/files/listing.hpp"
#include "cli/files/shared_columns.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

template <class Action>
auto naming(const std::string& path, Side side, const char* what, Action action) {
  try {
    return action();
  } catch (const Error& error) {
    throw FileError(error, path);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& failure) {
    throw FileError({ErrorCode::invalid_data, what + std::string(failure.what()), {.side = side}},
                    path);
  }
}

constexpr const char* kUnreadable = "cannot read the file: ";

/// The files' numbers by their keys, if all tell them and that changes no match: no two files
/// overlap, and those that share a key stay in their order. Otherwise as they are.
std::vector<std::size_t> order_by_keys(const std::vector<Outline>& files) {
  std::vector<std::size_t> listed(files.size());
  std::iota(listed.begin(), listed.end(), 0);
  const auto key_type = [](const Outline& file) { return file.keys ? file.key_type : nullptr; };
  std::vector<std::size_t> sorted;
  for (const std::size_t i : listed) {
    if (files[i].rows == 0) continue;
    sorted.push_back(i);
    if (!key_type(files[i]) || !key_type(files[i])->Equals(key_type(files[sorted[0]]))) {
      return listed;
    }
  }
  std::ranges::stable_sort(sorted, {}, [&](std::size_t i) { return *files[i].keys; });
  const auto overlap = [&](std::size_t first, std::size_t second) {
    return std::pair(files[first].keys->second, first) >
           std::pair(files[second].keys->first, second);
  };
  if (std::ranges::adjacent_find(sorted, overlap) != sorted.end()) return listed;
  std::ranges::copy_if(listed, std::back_inserter(sorted),
                       [&](std::size_t i) { return files[i].rows == 0; });
  return sorted;
}

}  // namespace

Dataset::Dataset(Source source, Request request, const std::string& output)
    : source_(std::move(source)), request_(std::move(request)) {
  const Side side = request_.side;
  const std::vector<Listed> listed =
      naming(source_.path, side, "", [&] { return list_files(source_.path, output); });
  for (const Listed& file : listed) {
    for (const Partition& folder : file.partitions) {
      if (!has(request_.in_folder_names, folder.key)) {
        request_.in_folder_names.push_back(folder.key);
      }
    }
  }

  std::vector<Bytes> contents;
  std::vector<Outline> outlines;
  for (const Listed& file : listed) {
    naming(file.path, side, kUnreadable, [&] {
      Outline outline = open(contents.emplace_back(file.path))->outline();
      outline.schema = with_roomy_dictionaries(outline.schema);
      if (outlines.empty()) {
        outline_ = {.schema = outline.schema, .separator = outline.separator, .rows = 0};
      } else {
        merge_columns(outline_, outline, listed.front().path);
      }
      outline_.rows = outline_.rows && outline.rows ? std::optional(*outline_.rows + *outline.rows)
                                                    : std::nullopt;
      outline_.least_bytes += outline.least_bytes;
      outline.schema.reset();
      outlines.push_back(std::move(outline));
    });
  }
  std::vector<Listed> ordered;
  for (const std::size_t i : order_by_keys(outlines)) {
    files_.push_back(contents[i]);
    ordered.push_back(listed[i]);
  }

  partitions_ = naming(source_.path, side, "", [&] {
    return partition_columns(ordered, outline_.schema, request_, !outline_.separator);
  });
  arrow::FieldVector fields = outline_.schema->fields();
  for (const auto& field : partitions_->fields()) fields.push_back(field);
  schema_ = arrow::schema(fields, outline_.schema->metadata());
}

bool Dataset::is_untyped(const std::string& name) const {
  return outline_.separator || (has(request_.compared, name) && partitions_->GetColumnByName(name));
}

std::unique_ptr<FileReader> Dataset::open(const Bytes& bytes) const {
  return open_file(
      {.bytes = bytes, .source = source_, .request = request_, .batch_bytes = batch_bytes_});
}

void Dataset::rewind(std::int64_t batch_bytes) {
  batch_bytes_ = batch_bytes;
  reader_.reset();
  file_ = 0;
  rows_read_ = 0;
}

ArrowTable Dataset::complete(const ArrowTable& rows) const {
  std::vector<Chunks> columns = conform(rows, outline_.schema);
  for (const Chunks& values : partitions_->columns()) {
    const auto value = unwrap(values->GetScalar(static_cast<std::int64_t>(file_)));
    columns.push_back(std::make_shared<arrow::ChunkedArray>(
        unwrap(arrow::MakeArrayFromScalar(*value, rows->num_rows()))));
  }
  return arrow::Table::Make(schema_, columns, rows->num_rows());
}

Batch Dataset::next() {
  for (; file_ < files_.size(); ++file_, reader_.reset()) {
    if (const std::scoped_lock lock(mutex_); file_ == first_rows_.size()) {
      first_rows_.push_back(rows_read_);
    }
    Batch batch = naming(files_[file_].path(), request_.side, kUnreadable, [&]() -> Batch {
      if (!reader_) reader_ = open(files_[file_]);
      while (const ArrowTable rows = reader_->next()) {
        if (rows->num_rows() == 0) continue;
        return {.table = complete(rows),
                .first_row = rows_read_,
                .share_read = (static_cast<double>(file_) + reader_->share_read()) /
                              static_cast<double>(files_.size())};
      }
      return {};
    });
    if (!batch.table) continue;
    rows_read_ += batch.table->num_rows();
    return batch;
  }
  return {};
}

FileError Dataset::locate(const Error& error) const {
  const std::scoped_lock lock(mutex_);
  Place place = error.place();
  if (!place.row || *place.row < 0 || first_rows_.empty()) return {error, source_.path};
  const auto first_row = std::ranges::upper_bound(first_rows_, *place.row) - 1;
  *place.row -= *first_row;
  return {relocated(error, place),
          files_[static_cast<std::size_t>(first_row - first_rows_.begin())].path()};
}

}  // namespace asofx::cli

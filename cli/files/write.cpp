#include "cli/files/write.hpp"

#include <arrow/io/compressed.h>
#include <arrow/io/memory.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

constexpr std::array<std::pair<std::string_view, Format>, 10> kFormats{{
    {"csv", Format::csv},
    {"txt", Format::csv},
    {"tsv", Format::tsv},
    {"parquet", Format::parquet},
    {"pq", Format::parquet},
    {"arrow", Format::arrow},
    {"feather", Format::arrow},
    {"ipc", Format::arrow},
    {"arrows", Format::arrows},
    {"", Format::csv},
}};

constexpr std::array<std::pair<std::string_view, arrow::Compression::type>, 4> kCompressions{{
    {"gz", arrow::Compression::GZIP},
    {"zst", arrow::Compression::ZSTD},
    {"lz4", arrow::Compression::LZ4_FRAME},
    {"bz2", arrow::Compression::BZ2},
}};

template <class T, std::size_t kCount>
std::optional<T> look_up(const std::array<std::pair<std::string_view, T>, kCount>& table,
                         std::string_view name) {
  for (const auto& [known, value] : table) {
    if (known == name) return value;
  }
  return std::nullopt;
}

/// Removes the extension from `path` and returns it in lower case, without its dot.
std::string take_extension(std::string& path) {
  const std::size_t dot = path.find_last_of("./");
  if (dot == std::string::npos || path[dot] != '.') return "";
  std::string extension = path.substr(dot + 1);
  path.erase(dot);
  for (char& letter : extension) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return extension;
}

std::unique_ptr<Encoder> encoder_for(Format format, const Schema& schema, const Sink& sink) {
  if (format == Format::parquet) return parquet_encoder(schema, sink);
  if (format == Format::arrow || format == Format::arrows) {
    return ipc_encoder(schema, sink, format == Format::arrows);
  }
  return csv_encoder(schema, sink, format == Format::tsv ? '\t' : ',');
}

/// Throws if the format refuses the first row of some column alone. Arrow does not say which.
void name_refused_column(Format format, const ArrowTable& rows) {
  Progress unshown(false);
  for (int i = 0; i < rows->num_columns(); ++i) {
    const ArrowTable cell = unwrap(rows->SelectColumns({i}))->Slice(0, 1);
    try {
      encoder_for(format, cell->schema(), std::make_shared<arrow::io::MockOutputStream>())
          ->write(cell, unshown);
    } catch (const std::runtime_error& failure) {
      throw std::runtime_error("column " + in_quotes(rows->field(i)->name()) + " is " +
                               rows->field(i)->type()->ToString() +
                               " and has no form in this format (" + failure.what() +
                               "); write an Arrow stream (.arrows) instead");
    }
  }
}

template <class Action>
void naming_the_file(const std::string& path, Action action) {
  try {
    action();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& failure) {
    throw std::runtime_error("cannot write " + (path == "-" ? "standard output" : path) + ": " +
                             failure.what());
  }
}

}  // namespace

TableWriter::TableWriter(const Destination& destination) : path_(destination.path) {
  naming_the_file(path_, [&] {
    if (path_.empty()) throw std::runtime_error("the name after --output is empty");
    std::string stem = path_;
    std::string extension = take_extension(stem);
    if (const auto compression = look_up(kCompressions, extension)) {
      codec_ = unwrap(arrow::util::Codec::Create(*compression));
      extension = take_extension(stem);
    }
    const std::string& name = destination.format.empty() ? extension : destination.format;
    const std::optional<Format> format = look_up(kFormats, name);
    if (!format) {
      throw std::runtime_error(
          in_quotes(name) +
          " is no known format; give --format csv, tsv, parquet, arrow or arrows");
    }
    format_ = *format;
    file_ = std::make_unique<OutputFile>(path_);
    if (file_->is_terminal() && !is_text()) {
      throw std::runtime_error("a terminal cannot show this format; give --output FILE");
    }
  });
}

void TableWriter::write(const ArrowTable& table, Progress& progress) {
  if (is_terminal()) progress.close();
  append(table, progress);
  commit();
}

void TableWriter::append(const ArrowTable& rows, Progress& progress) {
  naming_the_file(path_, [&] {
    try {
      if (!encoder_) {
        sink_ = raw_sink_ = file_->stream();
        if (codec_) sink_ = unwrap(arrow::io::CompressedOutputStream::Make(codec_.get(), sink_));
        encoder_ = encoder_for(format_, rows->schema(), sink_);
      }
      encoder_->write(rows, progress);
    } catch (const std::runtime_error&) {
      if (!is_text()) name_refused_column(format_, rows);
      throw;
    }
  });
}

void TableWriter::commit() {
  naming_the_file(path_, [&] {
    encoder_->finish();
    check(sink_->Close());
    file_->commit();
  });
}

void TableWriter::restart() {
  abandon();
  naming_the_file(path_, [&] { file_->clear(); });
}

void TableWriter::abandon() noexcept {
  // First, because Arrow's destructors write footers, which would make a part look like the whole.
  if (raw_sink_) std::ignore = raw_sink_->Close();
  encoder_.reset();
  sink_.reset();
}

}  // namespace asofx::cli

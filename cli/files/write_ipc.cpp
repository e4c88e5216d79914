#include <arrow/array/array_dict.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/table.h>

#include <utility>

#include "cli/files/spool.hpp"
#include "cli/files/write.hpp"
#include "cli/support/failure.hpp"
#include "cli/support/types.hpp"

namespace asofx::cli {
namespace {

namespace ipc = arrow::ipc;

using BatchWriter = std::shared_ptr<ipc::RecordBatchWriter>;

bool is_dictionary(const arrow::DataType& type) { return type.id() == arrow::Type::DICTIONARY; }

class IpcEncoder : public Encoder {
 public:
  explicit IpcEncoder(BatchWriter writer) : writer_(std::move(writer)) {}

  void write(const ArrowTable& rows, Progress& /*progress*/) override {
    check(writer_->WriteTable(*rows));
  }
  void finish() override { check(writer_->Close()); }

 private:
  BatchWriter writer_;
};

/// A file holds one dictionary for each column, which is known only after the last part. So all
/// other parts wait in a spool.
class OneDictionaryEncoder : public Encoder {
 public:
  OneDictionaryEncoder(const Schema& schema, const Sink& sink)
      : file_(unwrap(ipc::MakeFileWriter(sink, schema))),
        earlier_(unwrap(ipc::MakeStreamWriter(&spool_, schema))),
        dictionaries_(empty_table(schema)) {}

  void write(const ArrowTable& rows, Progress& /*progress*/) override {
    if (rows->num_rows() == 0) return;
    if (last_) check(earlier_->WriteTable(*last_));
    last_ = rows;
    dictionaries_ = unified(rows)->Slice(0, 0);
  }

  void finish() override {
    check(earlier_->Close());
    const auto parts = unwrap(ipc::RecordBatchStreamReader::Open(spool_.finish()));
    while (const auto batch = unwrap(parts->Next())) {
      check(file_->WriteTable(*unified(unwrap(arrow::Table::FromRecordBatches({batch})))));
    }
    if (last_) check(file_->WriteTable(*unified(last_)));
    check(file_->Close());
  }

 private:
  /// The rows, with dictionaries that begin with all the values seen before.
  [[nodiscard]] ArrowTable unified(const ArrowTable& rows) const {
    return unwrap(arrow::DictionaryUnifier::UnifyTable(*concatenate({dictionaries_, rows})));
  }

  Spool spool_;
  BatchWriter file_;
  BatchWriter earlier_;
  ArrowTable dictionaries_;  ///< Without rows.
  ArrowTable last_;
};

}  // namespace

std::unique_ptr<Encoder> ipc_encoder(const Schema& schema, const Sink& sink, bool as_stream) {
  if (!as_stream && contains(arrow::struct_(schema->fields()), is_dictionary)) {
    return std::make_unique<OneDictionaryEncoder>(schema, sink);
  }
  return std::make_unique<IpcEncoder>(
      unwrap(as_stream ? ipc::MakeStreamWriter(sink, schema) : ipc::MakeFileWriter(sink, schema)));
}

}  // namespace asofx::cli

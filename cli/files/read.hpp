#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "asofx/error.hpp"
#include "cli/files/bytes.hpp"
#include "cli/support/columns.hpp"

namespace asofx::cli {

/// An input, and what the user said about it. Empty members were not given.
struct Source {
  std::string path{};  ///< A file, a folder or a glob.
  std::string encoding{};
  std::string separator{};
  std::string decimal_mark{};
  std::string time_format{};
  std::string timezone{};
  std::string entity_spaces{};
};

/// The columns that a command needs from one side.
struct Request {
  Side side = Side::left;
  std::string key{};
  std::vector<std::string> mentioned{};  ///< Every name that the user gave, for either side.
  bool only_mentioned = false;           ///< Whether other columns may be left unread.
  /// A CSV column that differs from one of these only in letter case takes its spelling.
  std::vector<std::string> required{};
  std::vector<std::string> compared{};  ///< Those of them that decide matches.
  /// Columns that never reach the output, so that they may come as dictionaries.
  std::vector<std::string> compared_only{};
  std::vector<std::string> in_folder_names{};  ///< Columns that the file itself may lack.

  [[nodiscard]] bool needs(const std::string& name) const {
    return !only_mentioned || has(mentioned, name);
  }
};

/// The least and the greatest key. This type holds every integer of 64 bits and every double.
using KeyRange = std::pair<long double, long double>;

/// What a file tells before its rows are read.
struct Outline {
  Schema schema{};  ///< Of the columns that are needed.
  /// Set for CSV, whose columns are all text, with nulls for unquoted empty cells.
  std::optional<char> separator{};
  std::optional<std::int64_t> rows{};
  std::int64_t least_bytes = 0;  ///< Its rows take at least so much memory.
  std::optional<KeyRange> keys{};
  Type key_type{};  ///< In which `keys` count.
};

/// Reads a file once, from its first row to its last.
class FileReader {
 public:
  FileReader() = default;
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  FileReader(FileReader&&) = delete;
  FileReader& operator=(FileReader&&) = delete;
  virtual ~FileReader() = default;

  [[nodiscard]] virtual Outline outline() const = 0;

  /// About `batch_bytes` of rows, possibly none; null after the last.
  virtual ArrowTable next() = 0;

  /// From 0 to 1.
  [[nodiscard]] virtual double share_read() const = 0;
};

/// A file, and how to read it. Each reference must outlast the reader.
struct Reading {
  const Bytes& bytes;
  const Source& source;
  const Request& request;
  std::int64_t batch_bytes;

  /// The numbers of the columns to read. Throws unless the required ones are there.
  [[nodiscard]] std::vector<int> select(const std::vector<std::string>& names) const;
};

/// For CSV, Parquet or Arrow IPC, whichever the first bytes say.
std::unique_ptr<FileReader> open_file(const Reading& reading);

std::unique_ptr<FileReader> open_csv(const Reading& reading);
std::unique_ptr<FileReader> open_parquet(const Reading& reading);
std::unique_ptr<FileReader> open_ipc(const Reading& reading, bool is_stream);

}  // namespace asofx::cli

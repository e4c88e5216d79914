#include "cli/files/read.hpp"

#include <arrow/buffer.h>

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "cli/support/failure.hpp"
#include "cli/support/messages.hpp"

namespace asofx::cli {
namespace {

constexpr std::size_t kMostNamesListed = 30;

std::string list_names(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMostNamesListed); ++i) {
    list += (i == 0 ? "" : ", ") + in_quotes(names[i]);
  }
  return names.size() > kMostNamesListed ? list + ", ..." : list;
}

bool ends_with(const File& file, std::string_view end) {
  return unwrap(file->ReadAt(unwrap(file->GetSize()) - std::ssize(end), std::ssize(end)))
             ->ToString() == end;
}

}  // namespace

std::vector<int> Reading::select(const std::vector<std::string>& names) const {
  for (const std::string& name : request.required) {
    const auto count = std::ranges::count(names, name);
    if (count == 1 || (count == 0 && has(request.in_folder_names, name))) continue;
    const Place place{.side = request.side, .column = name};
    if (count == 0) {
      throw Error(ErrorCode::missing_column,
                  "there is no such column; choose from " + list_names(names), place);
    }
    throw Error(ErrorCode::name_clash, "several columns have this name; rename all but one", place);
  }
  std::vector<int> needed;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (request.needs(names[i])) needed.push_back(static_cast<int>(i));
  }
  return needed;
}

std::unique_ptr<FileReader> open_file(const Reading& reading) {
  const std::string start = unwrap(reading.bytes.stream()->Read(8))->ToString();
  if (start.starts_with("PAR1\x15") ||
      (start.starts_with("PAR1") && ends_with(reading.bytes.file(), "PAR1"))) {
    return open_parquet(reading);
  }
  const bool is_stream = start.starts_with("\xFF\xFF\xFF\xFF");
  if (is_stream || start.starts_with("ARROW1")) return open_ipc(reading, is_stream);
  if (start.starts_with("PK\x03\x04")) {
    throw std::runtime_error("this is a workbook or a zip archive; save or extract it as CSV");
  }
  return open_csv(reading);
}

}  // namespace asofx::cli

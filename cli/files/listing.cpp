#include "cli/files/listing.hpp"

#include <arrow/util/uri.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <set>
#include <span>
#include <stdexcept>
#include <string_view>
#include <system_error>
#include <tuple>

namespace asofx::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDigits = "0123456789";

bool has_wildcard(const fs::path& name) {
  return name.string().find_first_of("*?[") != std::string::npos;
}

bool is_ignored(const std::string& name) {
  return name.starts_with('.') || (name.starts_with('_') && name.find('=') == std::string::npos) ||
         name.ends_with(".crc") || name.ends_with("_$folder$");
}

/// Sorts as the name does with each run of digits read as a number.
std::string natural_key(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    std::string_view digits = name.substr(0, name.find_first_not_of(kDigits));
    if (digits.empty()) key += name.front();
    name.remove_prefix(std::max<std::size_t>(digits.size(), 1));
    if (digits.empty()) continue;
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    key += {'0', static_cast<char>(digits.size())};  // A name has at most 255 bytes.
    key += digits;
  }
  return key;
}

std::vector<std::string> names_in(const fs::path& folder) {
  const fs::path place = folder.empty() ? "." : folder;
  std::vector<std::pair<std::string, std::string>> keyed;
  for (const fs::directory_entry& entry : fs::directory_iterator(place)) {
    const std::string name = entry.path().filename();
    if (name == "_delta_log" || name == ".hoodie") {
      throw std::runtime_error(entry.path().string() +
                               " tells which of the files count, and cannot be read; export the "
                               "table to plain Parquet files");
    }
    keyed.emplace_back(natural_key(name), name);
  }
  std::ranges::sort(keyed);
  std::vector<std::string> names;
  names.reserve(keyed.size());
  for (auto& [key, name] : keyed) names.push_back(std::move(name));
  return names;
}

class Walk {
 public:
  /// Visits what the components of `pattern` match under `at`, and all that lies under that.
  void visit(const Listed& at, std::span<const fs::path> pattern) {
    if (!at.path.empty() && !fs::is_directory(at.path)) {
      if (pattern.empty()) add(at);
      return;
    }
    // Links may lead to a folder twice, or in a circle.
    if (!seen_.emplace(fs::canonical(at.path.empty() ? "." : at.path), pattern.size()).second) {
      return;
    }
    for (const std::string& name : names_in(at.path)) {
      const Listed entry = enter(at, name);
      const bool is_wanted = !is_ignored(name);
      std::span<const fs::path> rest = pattern;
      while (!rest.empty() && rest.front() == "**") rest = rest.subspan(1);
      if (rest.empty()) {
        if (is_wanted) visit(entry, rest);
        continue;
      }
      // A pattern such as "_*.csv" asks for the names that are otherwise left out.
      if ((is_wanted || is_ignored(rest.front())) &&
          fnmatch(rest.front().c_str(), name.c_str(), 0) == 0) {
        visit(entry, rest.subspan(1));
      }
      if (is_wanted && rest.size() < pattern.size()) visit(entry, pattern);
    }
  }

  std::vector<Listed> files;

 private:
  static Listed enter(const Listed& folder, const std::string& name) {
    Listed entry{.path = fs::path(folder.path) / name, .partitions = folder.partitions};
    const std::size_t sign = name.find('=');
    if (sign == 0 || sign == std::string::npos || !fs::is_directory(entry.path)) return entry;
    const std::string value = arrow::util::UriUnescape(name.substr(sign + 1));
    entry.partitions.push_back(
        {.key = arrow::util::UriUnescape(name.substr(0, sign)),
         .value = value == "__HIVE_DEFAULT_PARTITION__" ? std::nullopt : std::optional(value)});
    return entry;
  }

  void add(const Listed& file) {
    // A CSV writer may leave an empty part, but an empty file of another format is a failed write.
    if (fs::is_regular_file(file.path) && fs::file_size(file.path) == 0 &&
        (file.path.ends_with(".csv") || file.path.ends_with(".tsv"))) {
      return;
    }
    if (seen_.emplace(fs::weakly_canonical(file.path), 0).second) files.push_back(file);
  }

  std::set<std::pair<fs::path, std::size_t>> seen_;
};

}  // namespace

std::vector<Listed> list_files(const std::string& argument, const std::string& output) {
  std::error_code ignored;
  const bool is_glob = has_wildcard(argument) && !fs::exists(argument, ignored);
  if (!is_glob && (argument == "-" || !fs::is_directory(argument, ignored))) return {{argument}};

  fs::path start;
  std::vector<fs::path> pattern;
  for (const fs::path& name : fs::path(argument)) {
    if (name.empty() || (name == "." && !pattern.empty())) continue;
    if (pattern.empty() && (!has_wildcard(name) || fs::exists(start / name, ignored))) {
      start /= name;
    } else {
      pattern.push_back(name);
    }
  }
  Walk walk;
  walk.visit({start}, pattern);
  if (walk.files.empty()) {
    throw std::runtime_error(is_glob ? "no file matches this pattern" : "the folder has no files");
  }
  for (const Listed& file : walk.files) {
    if (fs::equivalent(file.path, output == "-" ? "/dev/stdout" : output, ignored)) {
      throw std::runtime_error(file.path +
                               " is both one of its files and the output; write to another place, "
                               "or first remove it if it is an earlier result");
    }
  }
  return walk.files;
}

}  // namespace asofx::cli

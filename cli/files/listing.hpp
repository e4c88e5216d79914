#pragma once

#include <optional>
#include <string>
#include <vector>

namespace asofx::cli {

/// A folder named `key=value`, which stands for a column of the files in it.
struct Partition {
  std::string key;
  std::optional<std::string> value;
};

struct Listed {
  std::string path;
  std::vector<Partition> partitions{};  ///< Below the folder, or the glob's fixed start.
};

/// The files that an argument names: itself, or those in a folder at any depth, or those in and
/// under what a glob matches, in the natural order of their paths. Hidden, marker and empty files
/// are left out of a folder or glob. Throws if it has no others, or if `output` is one of them.
std::vector<Listed> list_files(const std::string& argument, const std::string& output);

}  // namespace asofx::cli

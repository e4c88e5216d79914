#pragma once

// How the files of a folder or glob come to have the same columns.

#include <span>
#include <string>
#include <vector>

#include "cli/files/listing.hpp"
#include "cli/files/read.hpp"

namespace asofx::cli {

/// The schema with dictionaries that have room for the values of any number of files or row groups,
/// and whose values Arrow can decode.
Schema with_roomy_dictionaries(const Schema& schema);

/// Widens `shared`, the outline of the files before, to hold those of one more. Throws, naming the
/// column and `first_file`, if they differ in more than order and the width of their types.
void merge_columns(Outline& shared, const Outline& file, const std::string& first_file);

/// The table's columns, in the order and types of `shared`.
std::vector<Chunks> conform(const ArrowTable& table, const Schema& shared);

/// A row for each file, and a column for each key of their folders that is needed and is not among
/// the `stored` columns. It is text; if `typed`, whole numbers and dates get their types.
ArrowTable partition_columns(std::span<const Listed> files, const Schema& stored,
                             const Request& request, bool typed);

}  // namespace asofx::cli

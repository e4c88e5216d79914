#pragma once

// What the command asks of Arrow about columns and tables. All throw when Arrow fails.

#include <arrow/chunked_array.h>
#include <arrow/type.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "asofx/table.hpp"

namespace asofx::cli {

using Chunks = std::shared_ptr<arrow::ChunkedArray>;
using Type = std::shared_ptr<arrow::DataType>;
using Schema = std::shared_ptr<arrow::Schema>;
using ArrowTable = std::shared_ptr<arrow::Table>;

bool has(const std::vector<std::string>& names, const std::string& name);

/// Neither copies the data.
Table to_library(const ArrowTable& table);
ArrowTable to_arrow(const Table& table);

/// The rows of one table or more with the same schema, not copied.
ArrowTable concatenate(const std::vector<ArrowTable>& tables);

/// Each column has one chunk, of no rows.
ArrowTable empty_table(const Schema& schema);

Schema select_fields(const Schema& schema, const std::vector<int>& numbers);

/// The size of the buffers, each counted once.
std::int64_t bytes_of(const ArrowTable& table);

/// The type of the values, whether or not they are in a dictionary.
Type value_type(const Type& type);
Type value_type(const Chunks& column);

/// The values, out of their dictionary if they are in one.
Chunks decoded(const Chunks& column);

bool is_text(const Type& type);

Chunks nulls(std::int64_t length, const Type& type);

/// Refuses to lose data.
Chunks cast(const Chunks& column, const Type& type);

/// Refuses local times that the zone skips or repeats.
Chunks assume_zone(const Chunks& naive_times, const std::string& zone);

ArrowTable keep_rows(const ArrowTable& table, const std::vector<bool>& keep);

std::vector<std::string> lower_case(const std::vector<std::string>& texts);

/// In Unicode's form NFD, where "ü" is the same whether it came as one character or as two.
std::vector<std::string> decomposed(const std::vector<std::string>& texts);

/// One value, for a message.
std::string show_value(const Chunks& column, std::int64_t row);

/// The first row for which `convert` throws, given that it throws for the whole column.
std::int64_t first_refused_row(const Chunks& column,
                               const std::function<Chunks(const Chunks&)>& convert);

}  // namespace asofx::cli

// The functions of asofx.h.

#include <array>
#include <cstddef>
#include <deque>
#include <memory_resource>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "asofx/asofx.h"
#include "asofx/asofx.hpp"
#include "runtime/c/arguments.hpp"
#include "runtime/c/guard.hpp"

struct asofx_finder {
  asofx::Index index;
  asofx::Options options;
};

namespace asofx::c {
namespace {

using TakenStream = Taken<ArrowArrayStream>;

Table to_table(TakenStream& stream, const char* name) {
  return Table::from_arrow(stream.get(name));
}

/// Runs `call(options, report)`.
template <class Call>
asofx_status reporting(const asofx_options* options, asofx_report* out, asofx_error* error,
                       const Call& call) {
  return guarded(error, [&] {
    check_report(out);
    Report report;
    call(to_options(options), out != nullptr ? &report : nullptr);
    write_report(report, out);
  });
}

/// Writes the rows of `left` against `make_right()`. Without a `count`, there is room for one list.
template <class MakeRight>
asofx_status give_rows(const asofx_keys* left, const asofx_options* options, std::int64_t* rows,
                       std::optional<std::size_t> count, asofx_report* report, asofx_error* error,
                       const MakeRight& make_right) {
  return reporting(options, report, error, [&](const Options& parsed, Report* filled) {
    const Keys keys = to_keys(required(left, "left"));
    if (!count && rows_found(parsed) > 1) {
      throw Error(ErrorCode::invalid_option,
                  "n_prev and a list in offset find several rows for each left row; call "
                  "asofx_match_many or asofx_index_match_many");
    }
    match_into(keys, make_right(), to_span(rows, count.value_or(keys.on.size()), "rows"), parsed,
               filled);
  });
}

/// Exports `make_table(options, report)`. The inputs must be taken first: `out` may be one.
template <class MakeTable>
asofx_status give_table(const asofx_options* options, ArrowArrayStream* out, asofx_report* report,
                        asofx_error* error, const MakeTable& make_table) {
  if (out != nullptr) *out = {};
  return reporting(options, report, error, [&](const Options& parsed, Report* filled) {
    required(out, "out");
    make_table(parsed, filled).to_arrow(out);
  });
}

/// `tables` holds the stream of each right side, taken already.
Table join_many(TakenStream& left, std::span<const asofx_right> given,
                std::deque<TakenStream>& tables) {
  const Table left_table = to_table(left, "left");
  std::vector<Right> rights;
  rights.reserve(given.size());
  for (const asofx_right& right : given) {
    if ((right.table == nullptr) == (right.index == nullptr)) {
      throw ArgumentError("an asofx_right needs either a table or an index");
    }
    check_report(right.report);
    const Options options = to_options(right.options);
    rights.push_back(right.index != nullptr
                         ? Right{right.index->index, options}
                         : Right{to_table(tables[rights.size()], "asofx_right.table"), options});
  }
  std::vector<Report> reports(rights.size());
  Table joined = join(left_table, rights, reports);
  for (std::size_t i = 0; i < reports.size(); ++i) write_report(reports[i], given[i].report);
  return joined;
}

/// Hands over `make_handle(options)` on the heap.
template <class Handle, class MakeHandle>
asofx_status give_handle(const asofx_options* options, Handle** out, asofx_error* error,
                         const MakeHandle& make_handle) {
  return guarded(error, [&] {
    required(out, "out") = nullptr;
    *out = new Handle(make_handle(to_options(options)));
  });
}

}  // namespace
}  // namespace asofx::c

using namespace asofx;
using namespace asofx::c;

int asofx_abi_version() { return ASOFX_ABI_VERSION; }

const char* asofx_version() { return version().data(); }

const char* asofx_instruction_set(size_t position) {
  const char* name = nullptr;
  guarded(nullptr, [&] {
    if (position < instruction_sets().size()) name = instruction_sets()[position].data();
  });
  return name;
}

void asofx_set_cache_limit(size_t bytes) {
  guarded(nullptr, [&] { set_cache_limit(bytes); });
}

asofx_status asofx_rows_found(const asofx_options* options, size_t* count, asofx_error* error) {
  return guarded(error, [&] { required(count, "count") = rows_found(to_options(options)); });
}

asofx_status asofx_get_option(const asofx_options* options, const char* name,
                              void (*visit)(const char*, void*), void* context,
                              asofx_error* error) {
  return guarded(error, [&] {
    required(visit, "visit");
    for (const std::string& value : get_option(to_options(options), &required(name, "name"))) {
      visit(value.c_str(), context);
    }
  });
}

asofx_status asofx_match_many(const asofx_keys* left, const asofx_keys* right,
                              const asofx_options* options, int64_t* rows, size_t count,
                              asofx_report* report, asofx_error* error) {
  return give_rows(left, options, rows, count, report, error,
                   [&] { return to_keys(required(right, "right")); });
}

asofx_status asofx_match(const asofx_keys* left, const asofx_keys* right,
                         const asofx_options* options, int64_t* rows, asofx_report* report,
                         asofx_error* error) {
  return give_rows(left, options, rows, std::nullopt, report, error,
                   [&] { return to_keys(required(right, "right")); });
}

asofx_status asofx_table_from_batch(ArrowSchema* schema, ArrowArray* batch, ArrowArrayStream* out,
                                    asofx_error* error) {
  Taken taken_schema(schema);
  Taken taken_batch(batch);
  return give_table(nullptr, out, nullptr, error, [&](const Options&, Report*) {
    return Table::from_arrow(taken_schema.get("schema"), taken_batch.get("batch"));
  });
}

asofx_status asofx_table_from_arrays(const char* const* names, const asofx_array* arrays,
                                     size_t count, ArrowArrayStream* out, asofx_error* error) {
  return give_table(nullptr, out, nullptr, error, [&](const Options&, Report*) {
    std::vector<NamedColumn> columns;
    for (const asofx_array& array : to_span(arrays, count, "arrays")) {
      const char* name = to_span(names, count, "names")[columns.size()];
      columns.push_back({&required(name, "a column's name"), to_column(array)});
    }
    return Table(std::move(columns));
  });
}

asofx_status asofx_join(ArrowArrayStream* left, ArrowArrayStream* right,
                        const asofx_options* options, ArrowArrayStream* out, asofx_report* report,
                        asofx_error* error) {
  TakenStream taken_left(left);
  TakenStream taken_right(right);
  return give_table(options, out, report, error, [&](const Options& parsed, Report* filled) {
    const Table left_table = to_table(taken_left, "left");
    return join(left_table, to_table(taken_right, "right"), parsed, filled);
  });
}

asofx_status asofx_take(ArrowArrayStream* table, const int64_t* rows, int64_t count,
                        const asofx_options* options, ArrowArrayStream* out, asofx_error* error) {
  TakenStream taken(table);
  return give_table(options, out, nullptr, error, [&](const Options& parsed, Report*) {
    return take(to_table(taken, "table"), to_span(rows, count, "rows"), parsed.threads);
  });
}

asofx_status asofx_index_from_keys(const asofx_keys* right, const asofx_options* options,
                                   asofx_index** out, asofx_error* error) {
  return give_handle(options, out, error, [&](const Options& parsed) {
    return asofx_index{Index(to_keys(required(right, "right")), parsed)};
  });
}

asofx_status asofx_index_from_table(ArrowArrayStream* right, const asofx_options* options,
                                    asofx_index** out, asofx_error* error) {
  TakenStream taken(right);
  return give_handle(options, out, error, [&](const Options& parsed) {
    return asofx_index{Index(to_table(taken, "right"), parsed)};
  });
}

void asofx_index_free(asofx_index* index) { delete index; }

int64_t asofx_index_rows(const asofx_index* index) { return index ? index->index.rows() : 0; }

asofx_status asofx_index_match(const asofx_keys* left, const asofx_index* right,
                               const asofx_options* options, int64_t* rows, asofx_report* report,
                               asofx_error* error) {
  return give_rows(left, options, rows, std::nullopt, report, error,
                   [&]() -> const Index& { return required(right, "right").index; });
}

asofx_status asofx_index_match_many(const asofx_keys* left, const asofx_index* right,
                                    const asofx_options* options, int64_t* rows, size_t count,
                                    asofx_report* report, asofx_error* error) {
  return give_rows(left, options, rows, count, report, error,
                   [&]() -> const Index& { return required(right, "right").index; });
}

asofx_status asofx_index_join(ArrowArrayStream* left, const asofx_index* right,
                              const asofx_options* options, ArrowArrayStream* out,
                              asofx_report* report, asofx_error* error) {
  TakenStream taken(left);
  return give_table(options, out, report, error, [&](const Options& parsed, Report* filled) {
    return join(to_table(taken, "left"), required(right, "right").index, parsed, filled);
  });
}

asofx_status asofx_join_many(ArrowArrayStream* left, const asofx_right* rights, size_t count,
                             ArrowArrayStream* out, asofx_error* error) {
  TakenStream taken_left(left);
  std::optional<std::deque<TakenStream>> tables;
  const asofx_status status = guarded(error, [&] {
    tables.emplace();
    for (const asofx_right& right : to_span(rights, count, "rights"))
      tables->emplace_back(right.table);
  });
  if (status != ASOFX_OK || !tables) {
    for (std::size_t i = 0; rights != nullptr && i < count; ++i) {
      const TakenStream released(rights[i].table);
    }
    if (out != nullptr) *out = {};
    return status;
  }
  return give_table(nullptr, out, nullptr, error, [&](const Options&, Report*) {
    return join_many(taken_left, {rights, count}, *tables);
  });
}

asofx_status asofx_finder_create(const asofx_index* index, const asofx_options* options,
                                 asofx_finder** out, asofx_error* error) {
  return give_handle(options, out, error, [&](const Options& parsed) {
    return asofx_finder{required(index, "index").index, parsed};
  });
}

void asofx_finder_free(asofx_finder* finder) { delete finder; }

asofx_status asofx_find(const asofx_finder* finder, const asofx_value* key,
                        const asofx_value* entity, size_t entity_count, int64_t* row,
                        asofx_error* error) {
  return asofx_find_known_at(finder, key, entity, entity_count, nullptr, row, error);
}

asofx_status asofx_find_known_at(const asofx_finder* finder, const asofx_value* key,
                                 const asofx_value* entity, size_t entity_count,
                                 const asofx_value* known_at, int64_t* row, asofx_error* error) {
  return guarded(error, [&] {
    const auto& [index, options] = required(finder, "finder");
    constexpr std::size_t kValuesOnStack = 16;
    alignas(Value) std::array<std::byte, kValuesOnStack * sizeof(Value)> stack;
    std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
    std::pmr::vector<Value> values(&memory);
    values.reserve(entity_count);
    for (const asofx_value& value : to_span(entity, entity_count, "entity")) {
      values.push_back(to_value(value));
    }
    const Value clock = known_at != nullptr ? to_value(*known_at) : Value(std::nullopt);
    required(row, "row") = index.find(to_value(required(key, "key")), values, options,
                                      known_at != nullptr ? &clock : nullptr);
  });
}

void asofx_checkpoint_free(asofx_checkpoint* checkpoint) {
  if (checkpoint != nullptr)
    delete static_cast<std::string*>(std::exchange(*checkpoint, {}).private_data);
}

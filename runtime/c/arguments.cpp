#include "runtime/c/arguments.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace asofx::c {
namespace {

// The sizes of the structs in ABI version 1. A member that is added later must be read and written
// only where the caller's `size` covers it.
constexpr std::size_t kFirstOptionsSize = offsetof(asofx_options, context) + sizeof(void*);
constexpr std::size_t kFirstReportSize = offsetof(asofx_report, matched) + sizeof(std::int64_t);

void check_size(std::size_t size, std::size_t first_size, const char* type) {
  constexpr std::size_t kLargestSize = 1024;  // Anything more was never initialised.
  if (size < first_size || size > kLargestSize) {
    throw ArgumentError(std::string(type) + ".size is " + std::to_string(size) +
                        "; set it to sizeof(" + type + ")");
  }
}

/// A struct from a newer header is accepted while it asks for nothing that this library lacks.
asofx_options read_known_members(const asofx_options& given) {
  check_size(given.size, kFirstOptionsSize, "asofx_options");
  asofx_options known{};
  const std::span bytes(reinterpret_cast<const unsigned char*>(&given), given.size);
  const std::size_t shared = std::min(bytes.size(), sizeof known);
  std::memcpy(&known, bytes.data(), shared);
  if (std::ranges::any_of(bytes.subspan(shared), [](unsigned char byte) { return byte != 0; })) {
    throw ArgumentError("asofx_options sets a member that this library lacks; update asofx");
  }
  return known;
}

Column copy_c_strings(const asofx_array& array) {
  struct Buffers {
    std::vector<std::uint8_t> validity;
    std::vector<std::int64_t> offsets{0};
    std::string bytes;
  };
  const auto strings =
      to_span(static_cast<const char* const*>(array.values), array.length, "asofx_array.values");
  const auto copy = std::make_shared<Buffers>();
  copy->validity.resize((strings.size() + 7) / 8);
  copy->offsets.reserve(strings.size() + 1);
  bool any_null = false;
  for (std::size_t row = 0; row < strings.size(); ++row) {
    const auto bit = static_cast<std::uint8_t>(1U << (row % 8));
    if ((array.validity == nullptr || (array.validity[row / 8] & bit)) && strings[row] != nullptr) {
      copy->validity[row / 8] |= bit;
      copy->bytes += strings[row];
    } else {
      any_null = true;
    }
    copy->offsets.push_back(std::ssize(copy->bytes));
  }
  return Column::view(
      "U", array.length,
      {any_null ? copy->validity.data() : nullptr, copy->offsets.data(), copy->bytes.data()}, copy);
}

bool has_offsets(std::string_view format) {
  return format == "u" || format == "U" || format == "z" || format == "Z";
}

}  // namespace

Options to_options(const asofx_options* given, const SetOption& set) {
  Options options;
  if (given == nullptr) return options;
  const asofx_options known = read_known_members(*given);
  std::map<std::string_view, std::vector<std::string>> lists;
  for (const auto* setting = known.settings; setting && setting->name; ++setting) {
    std::vector<std::string>& values = lists[setting->name];
    if (setting->value != nullptr) values.emplace_back(setting->value);
  }
  for (const auto& [name, values] : lists)
    set ? set(options, name, values) : set_option(options, name, values);
  if (known.interrupted != nullptr) {
    options.interrupted = [known] { return known.interrupted(known.context) != 0; };
  }
  validate(options);
  return options;
}

Column to_column(const asofx_array& array) {
  const std::string_view format = &required(array.format, "asofx_array.format");
  if (format == ASOFX_C_STRINGS) return copy_c_strings(array);
  if (has_offsets(format)) {
    return Column::view(format, array.length, {array.validity, array.offsets, array.values});
  }
  return Column::view(format, array.length, {array.validity, array.values});
}

Keys to_keys(const asofx_keys& keys) {
  Keys result(to_column(keys.on));
  for (const asofx_array& entity : to_span(keys.by, keys.by_count, "asofx_keys.by")) {
    result.by.push_back(to_column(entity));
  }
  if (keys.known_at != nullptr) result.known_at = to_column(*keys.known_at);
  if (keys.available_on != nullptr) result.available_on = to_column(*keys.available_on);
  if (keys.revision != nullptr) result.revision = to_column(*keys.revision);
  for (const asofx_array& values :
       to_span(keys.skip_nulls, keys.skip_nulls_count, "asofx_keys.skip_nulls")) {
    result.skip_nulls.push_back(to_column(values));
  }
  return result;
}

Value to_value(const asofx_value& value) {
  if (value.data == nullptr) return std::nullopt;
  const std::string_view format = &required(value.format, "asofx_value.format");
  if (has_offsets(format))
    return std::string_view(static_cast<const char*>(value.data), value.size);
  if (value.size == 0 || value.size > sizeof(std::int64_t)) {
    throw ArgumentError("asofx_value.size must be the 1 to 8 bytes of its type, or the type text");
  }
  return {format, value.data, value.size};
}

std::string_view to_bytes(const void* checkpoint, std::size_t size) {
  const std::span bytes = to_span(static_cast<const char*>(checkpoint), size, "checkpoint");
  return {bytes.data(), bytes.size()};
}

asofx_status give_checkpoint(asofx_checkpoint* out, asofx_error* error,
                             const std::function<std::string()>& save) {
  return guarded(error, [&] {
    required(out, "out") = {};
    auto* bytes = new std::string(save());
    *out = {.data = bytes->data(), .size = bytes->size(), .private_data = bytes};
  });
}

void check_report(const asofx_report* out) {
  if (out != nullptr) check_size(out->size, kFirstReportSize, "asofx_report");
}

void write_report(const Report& report, asofx_report* out) {
  if (out == nullptr) return;
  asofx_report known{.size = out->size,
                     .strategy = {},
                     .instruction_set = {},
                     .threads = report.threads,
                     .left_rows = report.left_rows,
                     .right_rows = report.right_rows,
                     .matched = report.matched};
  copy_text(to_string(report.strategy), known.strategy);
  copy_text(report.instruction_set, known.instruction_set);
  std::memset(out, 0, known.size);
  std::memcpy(out, &known, std::min(known.size, sizeof known));
}

}  // namespace asofx::c

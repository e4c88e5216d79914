#include "runtime/c/guard.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>

#include "asofx/error.hpp"

namespace asofx::c {
namespace {

asofx_status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_option:
      return ASOFX_INVALID_OPTION;
    case ErrorCode::missing_column:
      return ASOFX_MISSING_COLUMN;
    case ErrorCode::name_clash:
      return ASOFX_NAME_CLASH;
    case ErrorCode::type_mismatch:
      return ASOFX_TYPE_MISMATCH;
    case ErrorCode::null_key:
      return ASOFX_NULL_KEY;
    case ErrorCode::out_of_range:
      return ASOFX_OUT_OF_RANGE;
    case ErrorCode::unsorted:
      return ASOFX_UNSORTED;
    case ErrorCode::invalid_data:
      return ASOFX_INVALID_DATA;
    case ErrorCode::interrupted:
      return ASOFX_INTERRUPTED;
    case ErrorCode::ambiguous:
      return ASOFX_AMBIGUOUS;
    case ErrorCode::too_few_matches:
      return ASOFX_TOO_FEW_MATCHES;
    case ErrorCode::late_row:
      return ASOFX_LATE_ROW;
    case ErrorCode::state_limit:
      return ASOFX_STATE_LIMIT;
    case ErrorCode::bad_checkpoint:
      return ASOFX_BAD_CHECKPOINT;
  }
  return ASOFX_INTERNAL;
}

asofx_status describe(asofx_error* error, asofx_status status, std::string_view message,
                      const Place& place = {}) {
  if (error == nullptr) return status;
  error->status = status;
  error->side = !place.side ? ASOFX_NO_SIDE : *place.side == Side::left ? ASOFX_LEFT : ASOFX_RIGHT;
  error->row = place.row.value_or(-1);
  error->table = place.table ? static_cast<std::int64_t>(*place.table) : -1;
  copy_text(place.column, error->column);
  copy_text(message, error->message);
  return status;
}

}  // namespace

void copy_text(std::string_view text, std::span<char> buffer) {
  std::size_t size = std::min(text.size(), buffer.size() - 1);
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  buffer[text.copy(buffer.data(), size)] = '\0';
}

asofx_status describe_current_exception(asofx_error* error) noexcept {
  try {
    throw;
  } catch (const Error& failure) {
    return describe(error, status_of(failure.code()), failure.what(), failure.place());
  } catch (const ArgumentError& failure) {
    return describe(error, ASOFX_INVALID_ARGUMENT, failure.what());
  } catch (const std::bad_alloc&) {
    return describe(error, ASOFX_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& failure) {
    return describe(error, ASOFX_INTERNAL, failure.what());
  } catch (...) {
    return describe(error, ASOFX_INTERNAL, "an exception of unknown type was thrown");
  }
}

}  // namespace asofx::c

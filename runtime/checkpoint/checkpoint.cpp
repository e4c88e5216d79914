// The envelope, and the values other than tables.

#include "runtime/checkpoint/checkpoint.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>
#include <utility>
#include <vector>

#include "asofx/checkpoint.hpp"
#include "asofx/error.hpp"
#include "runtime/support/text.hpp"

namespace asofx::detail {
namespace {

// Every version starts with the magic, the length, the checksum of all that follows it, the version
// and the kind.
constexpr std::string_view kMagic =
    "\x89"
    "asofx\r\n";
constexpr std::size_t kLengthAt = 8;
constexpr std::size_t kChecksumAt = 16;
constexpr std::size_t kContentAt = 24;
constexpr std::size_t kNoteSizeAt = 40;
constexpr std::size_t kNoteAt = 48;

std::int64_t checksum_of(std::string_view checkpoint) {
  const std::string_view content = checkpoint.substr(kContentAt);
  return static_cast<std::int64_t>(XXH3_64bits(content.data(), content.size()));
}

void put(std::int64_t value, std::string& checkpoint, std::size_t at) {
  std::memcpy(&checkpoint[at], &value, sizeof value);
}

std::string sealed(std::string checkpoint) {
  put(std::ssize(checkpoint), checkpoint, kLengthAt);
  put(checksum_of(checkpoint), checkpoint, kChecksumAt);
  return checkpoint;
}

[[noreturn]] void fail(const std::string& message) {
  throw Error(ErrorCode::bad_checkpoint, message);
}

[[noreturn]] void refuse_size() {
  fail(concat("the checkpoint is too large: the limit is ", kMaxCheckpointBytes >> 30, " GiB"));
}

std::string_view name_of_kind(std::int64_t kind) {
  if (kind == static_cast<std::int64_t>(CheckpointKind::stream)) return "a stream";
  if (kind == static_cast<std::int64_t>(CheckpointKind::merger)) return "a merger";
  return "something unknown";
}

}  // namespace

CheckpointWriter::CheckpointWriter(CheckpointKind kind) : bytes_(kMagic) {
  bytes_.resize(kContentAt);
  integer(kCheckpointVersion);
  integer(static_cast<std::int64_t>(kind));
  text("");  // The note.
}

void CheckpointWriter::require_room(std::int64_t size) const {
  if (size > kMaxCheckpointBytes - std::ssize(bytes_)) refuse_size();
}

char* CheckpointWriter::append(std::int64_t size) {
  require_room(size);
  bytes_.append(static_cast<std::size_t>(size), '\0');
  return bytes_.data() + std::ssize(bytes_) - size;
}

void CheckpointWriter::integer(std::int64_t value) {
  std::memcpy(append(sizeof value), &value, sizeof value);
}

void CheckpointWriter::text(std::string_view value) {
  integer(std::ssize(value));
  require_room(std::ssize(value));
  bytes_ += value;
}

void CheckpointWriter::options(const Options& options) {
  std::vector<std::pair<std::string_view, std::vector<std::string>>> stated;
  for (const OptionInfo& option : option_list()) {
    std::vector<std::string> values = get_option(options, option.name);
    // Only for `columns` does an empty list differ from none.
    const bool is_set = option.name == "columns" ? options.columns.has_value() : !values.empty();
    if (is_set && option.name != "instruction_set")
      stated.emplace_back(option.name, std::move(values));
  }
  integer(std::ssize(stated));
  for (const auto& [name, values] : stated) {
    text(name);
    integer(std::ssize(values));
    for (const std::string& value : values) text(value);
  }
}

std::string CheckpointWriter::finish() { return sealed(std::move(bytes_)); }

CheckpointReader::CheckpointReader(std::string_view checkpoint) : rest_(checkpoint) {
  const std::int64_t size = std::ssize(checkpoint);
  if (!kMagic.starts_with(checkpoint.substr(0, kMagic.size())))
    fail("this is not an asofx checkpoint; give the bytes that save() returned");
  if (size > kMaxCheckpointBytes) refuse_size();
  if (checkpoint.size() < kContentAt)
    fail(concat("the checkpoint is truncated: it has only ", size, " bytes"));
  rest_.remove_prefix(kMagic.size());
  const std::int64_t length = integer();
  const bool is_intact = integer() == checksum_of(checkpoint);
  if (!is_intact && length > size)
    fail(concat("the checkpoint is truncated: it has ", size, " of its ", length, " bytes"));
  if (length != size)
    fail(concat("the checkpoint was altered: it has ", size, " bytes, but states ", length));
  if (!is_intact) fail("the checkpoint was altered: its checksum does not match");

  const std::int64_t version = integer();
  if (version > kCheckpointVersion) {
    fail(concat("the checkpoint is too new: its format is version ", version,
                ", and this asofx reads up to ", kCheckpointVersion, "; upgrade asofx"));
  }
  if (version < 1) refuse(concat("there is no format version ", version));
  kind_ = integer();
  note_ = bytes(integer());
}

CheckpointReader::CheckpointReader(std::string_view checkpoint, CheckpointKind kind)
    : CheckpointReader(checkpoint) {
  if (const auto wanted = static_cast<std::int64_t>(kind); kind_ != wanted)
    fail(
        concat("this is a checkpoint of ", name_of_kind(kind_), ", not of ", name_of_kind(wanted)));
}

std::string_view CheckpointReader::bytes(std::int64_t items, std::int64_t width) {
  if (items < 0 || (width > 0 && items > std::ssize(rest_) / width))
    refuse("a value reaches past its end");
  const std::string_view taken = rest_.substr(0, static_cast<std::size_t>(items * width));
  rest_.remove_prefix(taken.size());
  return taken;
}

std::int64_t CheckpointReader::integer() {
  std::int64_t value = 0;
  std::memcpy(&value, bytes(sizeof value).data(), sizeof value);
  return value;
}

std::int64_t CheckpointReader::count() {
  const std::int64_t value = integer();
  if (value < 0 || value > std::ssize(rest_)) refuse("a count is out of range");
  return value;
}

std::string CheckpointReader::text() { return std::string(bytes(integer())); }

Options CheckpointReader::options() {
  Options options;
  try {
    for (std::int64_t stated = count(); stated > 0; --stated) {
      const std::string name = text();
      std::vector<std::string> values;
      for (std::int64_t items = count(); items > 0; --items) values.push_back(text());
      set_option(options, name, values);
    }
    validate(options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::bad_checkpoint) throw;
    refuse(error.what());
  }
  return options;
}

void CheckpointReader::finish() {
  if (!rest_.empty()) refuse(concat(rest_.size(), " bytes are left over"));
}

void CheckpointReader::refuse(std::string_view what) {
  fail(concat("the checkpoint is damaged: ", what));
}

}  // namespace asofx::detail

namespace asofx {

std::string_view note_of(std::string_view checkpoint) {
  return detail::CheckpointReader(checkpoint).note();
}

std::string with_note(std::string checkpoint, std::string_view note) {
  const std::size_t old_size = note_of(checkpoint).size();
  if (std::cmp_greater(checkpoint.size() - old_size + note.size(), detail::kMaxCheckpointBytes))
    detail::refuse_size();
  checkpoint.replace(detail::kNoteAt, old_size, note);
  detail::put(std::ssize(note), checkpoint, detail::kNoteSizeAt);
  return detail::sealed(std::move(checkpoint));
}

}  // namespace asofx

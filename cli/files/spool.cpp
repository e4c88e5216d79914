#include "cli/files/spool.hpp"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "cli/support/failure.hpp"

namespace asofx::cli {
namespace {

constexpr std::int64_t kMostHeld = 32 << 20;

std::string temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";  // /tmp is often memory.
}

}  // namespace

arrow::Status Spool::spill() {
  if (!writer_) {
    std::string path = temporary_folder() + "/asofx-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) return arrow::Status::IOError(std::generic_category().message(errno));
    unlink(path.c_str());
    ARROW_ASSIGN_OR_RAISE(writer_, arrow::io::FileOutputStream::Open(descriptor));
  }
  return writer_->Write(std::exchange(held_, {}));
}

arrow::Status Spool::Write(const void* data, std::int64_t size) {
  held_.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
  size_ += size;
  if (size_ <= kMostHeld) return arrow::Status::OK();
  arrow::Status status = spill();
  if (status.ok()) return status;
  return status.WithMessage("no temporary copy can be kept in ", temporary_folder(), " (",
                            status.message(), "); set TMPDIR to a folder with room");
}

File Spool::finish() {
  if (writer_) return unwrap(arrow::io::ReadableFile::Open(dup(writer_->file_descriptor())));
  return std::make_shared<arrow::io::BufferReader>(arrow::Buffer::FromString(std::move(held_)));
}

}  // namespace asofx::cli

#include "cli/files/mapping.hpp"

#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>

#include "cli/support/failure.hpp"

namespace asofx::cli {
namespace {

class MappedBuffer : public arrow::Buffer {
 public:
  using Buffer::Buffer;
  MappedBuffer(const MappedBuffer&) = delete;
  MappedBuffer& operator=(const MappedBuffer&) = delete;
  MappedBuffer(MappedBuffer&&) = delete;
  MappedBuffer& operator=(MappedBuffer&&) = delete;
  ~MappedBuffer() override {
    munmap(const_cast<std::uint8_t*>(data()), static_cast<std::size_t>(size()));
  }
};

}  // namespace

Mapping::Mapping(const File& file) {
  const std::int64_t size = unwrap(file->GetSize());
  const auto* on_disk = dynamic_cast<const arrow::io::ReadableFile*>(file.get());
  if (on_disk == nullptr) {
    bytes_ = unwrap(file->ReadAt(0, size));
    return;
  }
  const auto length = static_cast<std::size_t>(size);
  pages_ = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, on_disk->file_descriptor(), 0);
  if (pages_ == MAP_FAILED) throw std::system_error(errno, std::generic_category());
  bytes_ = std::make_shared<MappedBuffer>(static_cast<const std::uint8_t*>(pages_), size);
}

File Mapping::reader() const { return std::make_shared<arrow::io::BufferReader>(bytes_); }

void Mapping::release_pages() const {
  if (pages_ != nullptr) madvise(pages_, static_cast<std::size_t>(bytes_->size()), MADV_DONTNEED);
}

}  // namespace asofx::cli

#include "cli/files/bytes.hpp"

#include <arrow/buffer.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string_view>
#include <system_error>
#include <utility>

#include "cli/support/failure.hpp"

namespace asofx::cli {
namespace {

constexpr std::int64_t kReadSize = 1 << 20;

constexpr std::array<std::pair<std::string_view, arrow::Compression::type>, 4> kSignatures{{
    {"\x1F\x8B", arrow::Compression::GZIP},
    {"\x28\xB5\x2F\xFD", arrow::Compression::ZSTD},  // NOLINT(modernize-raw-string-literal)
    {"\x04\x22\x4D\x18", arrow::Compression::LZ4_FRAME},
    {"BZh9", arrow::Compression::BZ2},
}};

/// `read` fills up to `kReadSize` bytes and returns how many, 0 at the end.
template <class Read>
File copy_to_end(Read read) {
  Spool copy;
  std::string block(kReadSize, '\0');
  while (const std::int64_t got = read(block.data())) check(copy.Write(block.data(), got));
  return copy.finish();
}

File copy_pipe(std::FILE* pipe) {
  return copy_to_end([&](void* out) {
    const std::size_t got = std::fread(out, 1, kReadSize, pipe);
    if (std::ferror(pipe) != 0) throw std::system_error(errno, std::generic_category());
    return static_cast<std::int64_t>(got);
  });
}

bool is_whole_file(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
         lseek(descriptor, 0, SEEK_CUR) == 0;
}

/// Null for a file that can be opened again by its name.
File hold(const std::string& path) {
  if (path == "-") {
    if (!is_whole_file(STDIN_FILENO)) return copy_pipe(stdin);
    return unwrap(arrow::io::ReadableFile::Open(dup(STDIN_FILENO)));
  }
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rb"),
                                                               std::fclose);
  if (!stream) throw std::system_error(errno, std::generic_category());
  return is_whole_file(fileno(stream.get())) ? nullptr : copy_pipe(stream.get());
}

}  // namespace

Bytes::Bytes(std::string path) : path_(std::move(path)), held_(hold(path_)) {
  const File stored = stored_file();
  stored_size_ = unwrap(stored->GetSize());
  std::string start = unwrap(stored->ReadAt(0, 4))->ToString();
  // bzip2's fourth byte is its level, from 1 to 9.
  if (start >= "BZh1" && start <= "BZh9") start.back() = '9';
  for (const auto& [signature, compression] : kSignatures) {
    if (start.starts_with(signature)) codec_ = unwrap(arrow::util::Codec::Create(compression));
  }
}

File Bytes::stored_file() const {
  return held_ ? held_ : unwrap(arrow::io::ReadableFile::Open(path_));
}

ByteStream Bytes::stream(ByteStream* stored) const {
  // Up to the first size, so that all passes over a growing file see the same rows.
  ByteStream raw = unwrap(arrow::io::RandomAccessFile::GetStream(stored_file(), 0, stored_size_));
  if (stored != nullptr) *stored = raw;
  return codec_ ? unwrap(arrow::io::CompressedInputStream::Make(codec_.get(), raw)) : raw;
}

File Bytes::file() const {
  if (!codec_) return stored_file();
  const ByteStream unpacked = stream();
  return copy_to_end([&](void* out) { return unwrap(unpacked->Read(kReadSize, out)); });
}

}  // namespace asofx::cli

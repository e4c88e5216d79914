#include "cli/files/output_file.hpp"

#include <arrow/io/interfaces.h>
#include <arrow/result.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <tuple>
#include <utility>

namespace asofx::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::array kFatalSignals{SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE, SIGXCPU,
                                   SIGABRT, SIGBUS,  SIGSEGV, SIGUSR1, SIGUSR2, SIGALRM};

std::atomic<const char*> draft_to_remove = nullptr;

void remove_draft_and_die(int signal) {
  if (const char* draft = draft_to_remove) unlink(draft);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

int succeed(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

bool is_standard_output(const struct stat& file) {
  struct stat output{};
  return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == file.st_dev &&
         output.st_ino == file.st_ino;
}

/// As far as the user and the file system allow. No other group gets the rights of the old one.
void inherit_access(int descriptor, const struct stat& old) {
  mode_t permissions = old.st_mode & ACCESSPERMS;
  if (fchown(descriptor, static_cast<uid_t>(-1), old.st_gid) != 0) {
    permissions &= ~mode_t{S_IRWXG} | ((permissions & S_IRWXO) << 3U);
  }
  fchmod(descriptor, permissions);
  std::ignore = fchown(descriptor, old.st_uid, static_cast<gid_t>(-1));
}

/// Unlike Arrow's own file stream, this one can write to a pipe.
class DescriptorStream : public arrow::io::OutputStream {
 public:
  explicit DescriptorStream(int descriptor) : descriptor_(descriptor) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    for (std::int64_t done = 0; done < size && !closed_;) {
      const ssize_t written = write(descriptor_, static_cast<const char*>(data) + done,
                                    static_cast<std::size_t>(size - done));
      if (written < 0 && errno != EINTR) {
        return arrow::Status::IOError(std::generic_category().message(errno));
      }
      if (written > 0) done += written;
    }
    position_ += size;
    return arrow::Status::OK();
  }

  arrow::Status Close() override {
    closed_ = true;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  bool closed() const override { return closed_; }

 private:
  int descriptor_;
  std::int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace

OutputFile::OutputFile(const std::string& path) {
  std::signal(SIGXFSZ, SIG_IGN);  // So that a size limit is an error, like a full disk.
  struct stat existing{};
  const bool exists = path != "-" && stat(path.c_str(), &existing) == 0;
  if (path == "-" || (exists && is_standard_output(existing))) {
    descriptor_ = succeed(dup(STDOUT_FILENO));
  } else if (exists && !S_ISREG(existing.st_mode)) {
    descriptor_ = succeed(open(path.c_str(), O_WRONLY));
  } else if (exists) {
    succeed(access(path.c_str(), W_OK));
    destination_ = fs::canonical(path);
    replaces_ = true;
    open_draft();
    inherit_access(descriptor_, existing);
  } else {
    const mode_t mask = umask(0);
    umask(mask);
    destination_ = fs::is_symlink(path) ? fs::path(path).parent_path() / fs::read_symlink(path)
                                        : fs::path(path);
    open_draft();
    fchmod(descriptor_, DEFFILEMODE & ~mask);  // Some file systems have no permissions to set.
  }
}

void OutputFile::open_draft() {
  for (const int signal : kFatalSignals) {
    // One that the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, remove_draft_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  draft_ = fs::path(destination_).replace_filename(".asofx-XXXXXX");
  draft_to_remove = draft_.c_str();
  descriptor_ = mkstemp(draft_.data());
  if (descriptor_ < 0) draft_to_remove = nullptr;
  succeed(descriptor_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (draft_to_remove != nullptr) unlink(draft_.c_str());
  draft_to_remove = nullptr;
}

bool OutputFile::is_terminal() const { return isatty(descriptor_) != 0; }

void OutputFile::clear() const {
  succeed(ftruncate(descriptor_, 0));
  succeed(static_cast<int>(lseek(descriptor_, 0, SEEK_SET)));
}

std::shared_ptr<arrow::io::OutputStream> OutputFile::stream() const {
  return std::make_shared<DescriptorStream>(descriptor_);
}

void OutputFile::commit() {
  // Otherwise a power cut could leave neither the old file nor the new.
  if (replaces_) succeed(fdatasync(descriptor_));
  succeed(close(std::exchange(descriptor_, -1)));
  if (draft_.empty()) return;
  succeed(std::rename(draft_.c_str(), destination_.c_str()));
  draft_to_remove = nullptr;
}

}  // namespace asofx::cli

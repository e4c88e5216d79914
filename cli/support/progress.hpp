#pragma once

#include <memory>
#include <string>

namespace asofx::cli {

/// A progress bar on standard error, drawn only if that is a terminal and erased at the end.
class Progress {
 public:
  explicit Progress(bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  Progress(Progress&&) = delete;
  Progress& operator=(Progress&&) = delete;
  ~Progress();

  /// Starts the next stage, which ends when the bar is `until_percent` full.
  void begin(const std::string& stage, int until_percent);

  /// Empties the bar, for work that starts again.
  void rewind();

  /// Reports that a further `share` of the stage is done. Any thread may call it.
  void advance(double share);

  /// Erases the bar for good.
  void close();

 private:
  struct Bar;
  std::unique_ptr<Bar> bar_;
};

}  // namespace asofx::cli

#include "cli/support/progress.hpp"

#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <indicators/progress_bar.hpp>
#include <iostream>
#include <mutex>
#include <string_view>

namespace asofx::cli {
namespace {

namespace option = indicators::option;

bool can_draw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

struct Progress::Bar {
  indicators::ProgressBar line{option::BarWidth{24}, option::ShowPercentage{true},
                               option::Stream{std::cerr}};
  std::mutex mutex;
  double stage_start = 0;
  double stage_end = 0;
  double percent = 0;

  // A full bar would end its line, and could then not be erased.
  void draw() { line.set_progress(std::min<std::size_t>(static_cast<std::size_t>(percent), 99)); }
};

Progress::Progress(bool wanted) : bar_(wanted && can_draw() ? std::make_unique<Bar>() : nullptr) {}

Progress::~Progress() { close(); }

void Progress::begin(const std::string& stage, int until_percent) {
  if (!bar_) return;
  bar_->percent = bar_->stage_start = bar_->stage_end;
  bar_->stage_end = until_percent;
  bar_->line.set_option(option::PostfixText{stage});
  bar_->draw();
}

void Progress::rewind() {
  if (bar_) bar_->stage_end = 0;
}

void Progress::advance(double share) {
  if (!bar_) return;
  const std::scoped_lock lock(bar_->mutex);
  const auto shown = static_cast<int>(bar_->percent);
  bar_->percent += share * (bar_->stage_end - bar_->stage_start);
  if (static_cast<int>(bar_->percent) != shown) bar_->draw();
}

void Progress::close() {
  if (bar_) std::cerr << "\r\033[K" << std::flush;
  bar_.reset();
}

}  // namespace asofx::cli

#include "cli/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

namespace pleach::cli {
namespace {

constexpr std::chrono::milliseconds redraw_period{100};

std::size_t columns_of(int file) {
  winsize size{};
  return ioctl(file, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

// The end of `text`, so that it cannot wrap. No character takes more columns than bytes.
std::string fitted(const std::string& text, std::size_t columns) {
  if (text.size() < columns) return text;
  std::size_t start = text.size() - columns + 1;
  while ((static_cast<unsigned char>(text[start]) & 0xC0U) == 0x80U) ++start;
  return text.substr(start);
}

// A job does not fail because its progress cannot be shown.
void put(int file, const std::string& text) {
  [[maybe_unused]] const auto written = write(file, text.data(), text.size());
}

std::string blanked(const std::string& line) {
  return line.empty() ? "" : '\r' + std::string(line.size(), ' ') + '\r';
}

}  // namespace

Progress::Progress(std::string label, int file, std::chrono::milliseconds delay)
    : file_{file}, label_{std::move(label)} {
  if (isatty(file) != 0) painter_ = std::thread{[this, delay] { keep_drawing(delay); }};
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  interrupt([&] { ended_ = true; });
  ending_.notify_one();
  painter_.join();
}

void Progress::start(std::string label) {
  const std::lock_guard lock{mutex_};
  label_ = std::move(label);
  done_ = total_ = 0;
}

void Progress::update(std::size_t done, std::size_t total) {
  const std::lock_guard lock{mutex_};
  done_ = done;
  total_ = total;
}

void Progress::keep_drawing(std::chrono::milliseconds delay) {
  std::unique_lock lock{mutex_};
  while (!ending_.wait_for(lock, std::exchange(delay, redraw_period), [&] { return ended_; })) {
    try {
      draw();
    } catch (const std::bad_alloc&) {
      return;  // The job will report it.
    }
  }
}

void Progress::draw() {
  std::string line = label_;
  if (total_ != 0) line += ": " + std::to_string(done_) + '/' + std::to_string(total_);
  line = fitted(line, columns_of(file_));
  if (line != shown_) put(file_, blanked(std::exchange(shown_, line)) + line);
}

void Progress::erase() {
  if (!shown_.empty()) put(file_, blanked(std::exchange(shown_, {})));
}

}  // namespace pleach::cli

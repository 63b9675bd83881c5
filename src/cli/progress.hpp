#pragma once

#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <string>
#include <thread>

namespace pleach::cli {

/// One line, `label: done/total`, that a terminal shows while a job is long. It is erased when the
/// object ends; until then, print only through `interrupt`. If the file is no terminal, nothing is
/// ever written.
class Progress {
 public:
  static constexpr int standard_error = 2;

  /// The line appears after `delay`, whether or not there has been an update.
  explicit Progress(std::string label, int file = standard_error,
                    std::chrono::milliseconds delay = std::chrono::milliseconds{500});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// Starts another part of the job, with no count yet.
  void start(std::string label);

  /// Cheap enough to call for every step.
  void update(std::size_t done, std::size_t total);

  /// `update` as a function, for the options of a job.
  auto updater() {
    return [this](std::size_t done, std::size_t total) { update(done, total); };
  }

  /// Calls `print`, which must flush, with the line out of the way.
  template <class Print>
  void interrupt(const Print& print) {
    const std::lock_guard lock{mutex_};
    erase();
    print();
  }

 private:
  void keep_drawing(std::chrono::milliseconds delay);
  void draw();
  void erase();

  int file_;
  std::mutex mutex_;  // guards the line and all below
  std::condition_variable ending_;
  bool ended_ = false;
  std::string label_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  std::string shown_;
  std::thread painter_;
};

}  // namespace pleach::cli

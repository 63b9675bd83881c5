// A thin layer over Google Benchmark: cases that set up their own data, and a closing table of
// ratios between cases of the same run.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// The bytes that the allocator has handed out and not got back, with its own overhead, and
/// those that are mapped in huge pages.
std::size_t heap_bytes();

/// The most that resident memory has grown since this was made.
class PeakMemory {
 public:
  PeakMemory();
  std::size_t bytes() const;

 private:
  std::size_t start_;
};

/// Ends the program if a result is wrong, so that no figure is reported for it.
void require(bool holds, const char* what);

/// Runs a program, found on the `PATH`, and returns what it printed. It must succeed.
std::string output_of(const std::vector<std::string>& command);

/// One run of a case.
class Trial {
 public:
  explicit Trial(benchmark::State& state) : state_{state} {}

  /// Times `work`, which handles `items` of whatever the case counts.
  template <class Work>
  void time(std::size_t items, Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    benchmark::ClobberMemory();
    took(items, std::chrono::steady_clock::now() - start);
  }

  /// Reports the time of work that another process timed.
  void took(std::size_t items, std::chrono::duration<double> taken) {
    // These calls add up, and only the last work counts.
    state_.SetIterationTime(taken.count() - std::exchange(seconds_, taken.count()));
    state_.counters["ns"] = taken.count() * 1e9 / static_cast<double>(items);
  }

  /// Reports memory, as `bytes` for `items`.
  void weigh(std::size_t bytes, std::size_t items) {
    state_.counters["bytes"] = static_cast<double>(bytes) / static_cast<double>(items);
  }

 private:
  benchmark::State& state_;
  double seconds_ = 0;
};

/// Adds a case. It runs five times, each from a trimmed heap, and its medians count.
void add(const std::string& name, std::function<void(Trial&)> body);

/// Stands in for `add` when a case cannot run here. The rows that need it say `why`.
void skip(const std::string& name, const std::string& why);

/// Where a figure should lie. The default is for one that is only reported.
struct Target {
  double at_least = 0;
  double at_most = 0;
};

/// Adds a row to the table: the `counter` ("ns" or "bytes") of one case, divided by that of another
/// if one is named.
void report(const std::string& label, const std::string& counter, const std::string& numerator,
            const std::string& denominator, Target target = {});

/// A file's calls of `add` and `report`. Each suite has a process of its own, since what others
/// leave in the heap would slow it down.
struct Suite {
  explicit Suite(void (*declare)());
};

}  // namespace bench

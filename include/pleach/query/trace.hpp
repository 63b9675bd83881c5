// A timeline of an engine's runs.
#pragma once

#include <pleach/query/detail/features/attachment.hpp>

#include <chrono>
#include <map>

namespace pleach {

/// While it lasts, it records every run of a query, so its memory grows with their number. The
/// engine must outlive it.
class Trace : private detail::Watcher {
 public:
  /// Starts to record what `engine` runs.
  explicit Trace(Engine& engine) : attachment_{engine, *this} {}

  /// The runs so far in Chrome's trace event format, which Perfetto opens. Each is a slice named
  /// for its query, with its keys as the argument `call`, and the runs within it below it. Each
  /// thread has a lane.
  std::string json() const {
    const detail::Turn turn{attachment_.worker, "json"};
    std::string text = R"({"displayTimeUnit": "ns", "traceEvents": [)";
    const char* separator = "\n";
    for (const Run& run : runs_) {
      text += std::exchange(separator, ",\n");
      text += R"({"name": )" + quoted(run.type->name()) + R"(, "cat": "query", "ph": "X", "ts": )" +
              microseconds(run.start - start_) + R"(, "dur": )" +
              microseconds(run.end - run.start) + R"(, "pid": 1, "tid": )" +
              std::to_string(run.lane) + R"(, "args": {"call": )" + quoted(run.call) + "}}";
    }
    return text + "\n]}\n";
  }

 private:
  using Clock = std::chrono::steady_clock;

  struct Run {
    const detail::CellType* type;
    std::string call;
    std::size_t lane;
    Clock::time_point start, end;
  };

  struct Lane {
    std::size_t number;
    std::vector<std::pair<detail::Id, std::size_t>> running{};
  };

  // What is printable has no control characters, and is valid UTF-8.
  static std::string quoted(std::string_view raw) {
    std::string text = "\"";
    for (const char each : printable(raw)) {
      text.append(each == '"' || each == '\\' ? 1 : 0, '\\').push_back(each);
    }
    return text + '"';
  }

  static std::string microseconds(std::chrono::nanoseconds span) {
    const auto nanoseconds = span.count();
    return std::to_string(nanoseconds / 1000) + '.' +
           std::to_string(nanoseconds % 1000 + 1000).substr(1);
  }

  void started(detail::Id query, detail::Id) override {
    const detail::Cells& cells = attachment_.worker.graph.cells;
    Lane& lane = lanes_.try_emplace(detail::this_thread(), Lane{lanes_.size() + 1}).first->second;
    detail::make_room(lane.running);
    Run& run =
        runs_.emplace_back(Run{&cells.type(query), cells.describe(query), lane.number, {}, {}});
    lane.running.push_back({query, runs_.size() - 1});
    run.start = Clock::now();
  }

  void ended(detail::Id query) noexcept override {
    const auto lane = lanes_.find(detail::this_thread());
    if (lane == lanes_.end()) {
      return;
    }
    if (auto& running = lane->second.running; !running.empty() && running.back().first == query) {
      runs_[running.back().second].end = Clock::now();
      running.pop_back();
    }
  }

  Clock::time_point start_ = Clock::now();
  std::vector<Run> runs_;
  std::map<std::uintptr_t, Lane> lanes_;  // by thread
  detail::Attachment attachment_;
};

}  // namespace pleach

#include "harness.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>
#include <boost/algorithm/string/replace.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <sstream>
#include <thread>
#include <vector>

namespace bench {
namespace {

struct Row {
  std::string label, counter, numerator, denominator;
  Target target;
};

std::vector<Row>& rows() {
  static std::vector<Row> all;
  return all;
}

std::map<std::string, std::string>& skipped() {
  static std::map<std::string, std::string> reasons;
  return reasons;
}

std::vector<void (*)()>& suites() {
  static std::vector<void (*)()> all;
  return all;
}

// It writes the rows of its suite to `table`.
class Reporter : public benchmark::ConsoleReporter {
 public:
  explicit Reporter(std::FILE* table) : ConsoleReporter{OO_None}, table_{table} {
    // Each suite would describe the machine, or say that nothing matches.
    SetErrorStream(&unread_);
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name == "median") {
        medians_[run.run_name.function_name] = run.counters;
        ConsoleReporter::ReportRuns({run});
      }
    }
  }

  void Finalize() override {
    for (const Row& row : rows()) {
      if (medians_.contains(row.numerator) &&
          (row.denominator.empty() || medians_.contains(row.denominator))) {
        print(row);
      }
      for (const std::string& name : {row.numerator, row.denominator}) {
        if (skipped().contains(name)) {
          std::fprintf(table_, "%-76s %10s  %s\n", row.label.c_str(), "skipped",
                       skipped()[name].c_str());
          break;
        }
      }
    }
  }

 private:
  void print(const Row& row) const {
    const auto median = [&](const std::string& name) {
      return name.empty() ? 1.0 : medians_.at(name).at(row.counter).value;
    };
    const double figure = median(row.numerator) / median(row.denominator);
    std::fprintf(table_, "%-76s %10.2f", row.label.c_str(), figure);
    const auto [least, most] = row.target;
    if (least != 0) {
      std::fprintf(table_, "  at least %g: %s", least, figure >= least ? "met" : "MISSED");
    } else if (most != 0) {
      std::fprintf(table_, "  at most %g: %s", most, figure <= most ? "met" : "MISSED");
    }
    std::fprintf(table_, "\n");
  }

  std::FILE* table_;
  std::ostringstream unread_;
  std::map<std::string, benchmark::UserCounters> medians_;
};

std::string rest_of(std::FILE* file) {
  std::string text;
  for (int c = std::fgetc(file); c != EOF; c = std::fgetc(file)) {
    text += static_cast<char>(c);
  }
  return text;
}

// All mappings that have asked for huge pages, touched or not.
std::size_t huge_page_bytes() {
  std::ifstream maps{"/proc/self/smaps"};
  std::size_t kilobytes = 0;
  std::size_t total = 0;
  for (std::string word; maps >> word;) {
    if (word == "Size:") {
      maps >> kilobytes;
    }
    total += word == "hg" ? kilobytes : 0;
  }
  return total << 10U;
}

std::size_t peak_resident_bytes() {
  std::ifstream status{"/proc/self/status"};
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::size_t kilobytes = 0;
  require(static_cast<bool>(status >> kilobytes), "the system reports peak memory");
  return kilobytes << 10U;
}

}  // namespace

Suite::Suite(void (*declare)()) { suites().push_back(declare); }

PeakMemory::PeakMemory() {
  malloc_trim(0);
  std::ofstream{"/proc/self/clear_refs"} << "5";  // Linux then measures the peak afresh.
  start_ = peak_resident_bytes();
}

std::size_t PeakMemory::bytes() const { return peak_resident_bytes() - start_; }

std::size_t heap_bytes() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd + huge_page_bytes();
}

void require(bool holds, const char* what) {
  if (!holds) {
    std::fprintf(stderr, "bench: it is not true that %s\n", what);
    std::abort();
  }
}

std::string output_of(const std::vector<std::string>& command) {
  std::string line;
  for (const std::string& word : command) {
    line += "'" + boost::replace_all_copy(word, "'", R"('\'')") + "' ";
  }
  std::FILE* pipe = popen(line.c_str(), "r");
  require(pipe != nullptr, "a shell starts");
  std::string output = rest_of(pipe);
  require(pclose(pipe) == 0, ("this succeeds: " + line).c_str());
  return output;
}

void skip(const std::string& name, const std::string& why) { skipped()[name] = why; }

void add(const std::string& name, std::function<void(Trial&)> body) {
  const auto run = [body = std::move(body)](benchmark::State& state) {
    for ([[maybe_unused]] const auto iteration : state) {
      malloc_trim(0);
      Trial trial{state};
      body(trial);
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(5)
      ->Unit(benchmark::kMillisecond);
}

void report(const std::string& label, const std::string& counter, const std::string& numerator,
            const std::string& denominator, Target target) {
  rows().push_back({label, counter, numerator, denominator, target});
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
    return 2;
  }
  std::FILE* const table = std::tmpfile();
  bench::require(table != nullptr, "there is a temporary file");
  for (const auto declare : bench::suites()) {
    if (fork() == 0) {
      // A process that has never had a second thread skips some atomic operations.
      std::thread{[] {}}.join();
      declare();
      bench::Reporter reporter{table};
      benchmark::RunSpecifiedBenchmarks(&reporter);
      return 0;
    }
    int status = 0;
    bench::require(wait(&status) > 0 && status == 0, "each suite runs to its end");
  }
  std::rewind(table);
  const std::string rows = bench::rest_of(table);
  std::printf("\n%-76s %10s  %s\n%s", "figure", "measured", "target", rows.c_str());
}

// One call of a kernel. Each step runs over a block of rows, which is small enough that the next
// step finds it in the cache, and large enough to hide the cost of a call.
#include <pleach/scalar/kernel.hpp>

#include "code.hpp"

namespace pleach::scalar {
namespace detail {
namespace {

using Column = std::span<const double>;
using Result = std::span<double>;
using Step = KernelCode::Step;

constexpr std::size_t line = 8;  // doubles in a cache line
constexpr std::size_t most_rows = 256;
// In doubles. Scratch this large is out of cache however it is cut, and memory is quickest in long
// runs. But glibc maps a block of over 32 MB afresh for each call.
constexpr std::size_t most_scratch = 3 << 20;

[[noreturn]] void refuse(const std::string& cause) {
  throw Error{"cannot run the kernel: " + cause};
}

std::size_t count_rows(const KernelCode& code, std::span<const Column> columns,
                       std::span<const Result> results) {
  using std::to_string;
  if (columns.size() != code.names.size() || results.size() != code.outputs.size()) {
    refuse("it takes " + to_string(code.names.size()) + " columns and " +
           to_string(code.outputs.size()) + " results, but is given " + to_string(columns.size()) +
           " and " + to_string(results.size()));
  }
  const std::size_t rows = results.empty() ? 0 : results[0].size();
  const std::string wanted = " rows, but the first result has ";
  for (std::size_t i = 0; i != results.size(); ++i) {
    if (results[i].size() != rows) {
      refuse("result " + to_string(i + 1) + " has " + to_string(results[i].size()) + wanted +
             to_string(rows));
    }
  }
  for (std::size_t i = 0; i != columns.size() && !results.empty(); ++i) {
    if (columns[i].size() != rows && columns[i].size() != 1) {
      refuse("the column for " + to_text(code.names[i]) + " has " + to_string(columns[i].size()) +
             wanted + to_string(rows) + "; give it as many, or one for a constant");
    }
  }
  return rows;
}

// The memory that a call writes.
class Written {
 public:
  Written(std::span<const Result> results, std::size_t rows) : rows_{rows} {
    starts_.reserve(results.size());
    for (const Result result : results) {
      starts_.push_back(result.data());
    }
    if (!std::is_sorted(starts_.begin(), starts_.end(), before)) {
      std::sort(starts_.begin(), starts_.end(), before);
    }
    const auto overlap = [rows](const double* a, const double* b) { return before(b, a + rows); };
    if (std::adjacent_find(starts_.begin(), starts_.end(), overlap) != starts_.end()) {
      refuse("two results overlap");
    }
  }

  bool overlaps(Column column) const {
    const auto next =
        std::lower_bound(starts_.begin(), starts_.end(), column.data() + rows_, before);
    return next != starts_.begin() && before(column.data(), next[-1] + rows_);
  }

 private:
  static constexpr std::less<const double*> before{};

  std::vector<const double*> starts_;
  std::size_t rows_;
};

class Run {
 public:
  Run(const KernelCode& code, std::span<const Column> columns, std::span<const Result> results,
      std::size_t rows)
      : code_{code},
        results_{results},
        rows_{rows},
        values_(code.first_step() + code.steps.size()) {
    const Written written{results, rows};
    auto value = values_.begin();
    for (Column column : columns) {
      if (column.size() != 1 && written.overlaps(column)) {
        column = copies_.emplace_back(column.begin(), column.end());
      }
      *value++ = {column.size() != 1 ? column.data() : nullptr, column[0], true};
    }
    for (const double literal : code.literals) {
      (value++)->constant = literal;
    }
    for (const Step& step : code.steps) {
      plan(step, *value++);
    }
  }

  void all_rows() {
    for (std::size_t first = 0; first < rows_ && !steps_.empty(); first += block_) {
      for (const Step* const step : steps_) {
        run(*step, first, std::min(block_, rows_ - first));
      }
    }
    for (std::size_t i = 0; i != results_.size(); ++i) {
      const Value& value = values_[code_.outputs[i]];
      if (value.rows == nullptr) {
        std::fill_n(results_[i].data(), rows_, value.constant);
      } else if (value.rows != results_[i].data()) {
        std::copy_n(value.rows, rows_, results_[i].data());
      }
    }
  }

 private:
  struct Value {
    const double* rows = nullptr;  // null for a constant
    double constant = 0;
    bool has_all_rows = false;  // or else only a block
  };

  void plan(const Step& step, Value& result) {
    const auto [i, j, k] = step.operands;
    const Value &a = values_[i], &b = values_[j], &c = values_[k];
    if (a.rows == nullptr && b.rows == nullptr && c.rows == nullptr) {
      result.constant = step.compute(a.constant, b.constant, c.constant);
      return;
    }
    if (steps_.empty()) {
      make_scratch();
    }
    result = {place_of(step, 0), 0, step.place < results_.size()};
    steps_.push_back(&step);
  }

  void make_scratch() {
    const std::size_t fitting = most_scratch / (code_.blocks + 1);
    block_ = (std::min({most_rows, rows_, fitting + 1}) + line - 1) / line * line;
    scratch_.reset(new Line[code_.blocks * block_ / line]);
  }

  double* place_of(const Step& step, std::size_t first) const {
    return step.place < results_.size()
               ? results_[step.place].data() + first
               : scratch_[(step.place - results_.size()) * (block_ / line)].values;
  }

  void run(const Step& step, std::size_t first, std::size_t count) const {
    std::array<Argument, 3> in{};
    for (std::size_t k = 0; k != in.size(); ++k) {
      const Value& value = values_[step.operands[k]];
      in[k] = value.rows == nullptr
                  ? Argument{&value.constant, true}
                  : Argument{value.rows + (value.has_all_rows ? first : 0), false};
    }
    double* const out = place_of(step, first);
    if (step.loop != nullptr) {
      step.loop(out, in.data(), count);
      return;
    }
    for (std::size_t row = 0; row != count; ++row) {
      out[row] = step.compute(in[0].values[in[0].is_constant ? 0 : row],
                              in[1].values[in[1].is_constant ? 0 : row], 0);
    }
  }

  struct alignas(line * sizeof(double)) Line {
    double values[line];
  };

  const KernelCode& code_;
  std::span<const Result> results_;
  std::size_t rows_, block_ = 0;
  std::vector<Value> values_;
  std::vector<const Step*> steps_;           // those that rows change
  std::vector<std::vector<double>> copies_;  // of the columns that results overwrite
  std::unique_ptr<Line[]> scratch_;
};

}  // namespace
}  // namespace detail

void Kernel::operator()(const detail::Spans<const double>& columns,
                        const detail::Spans<double>& results) const {
  if (code_ == nullptr) {
    detail::refuse("it has been moved from");
  }
  if (const std::size_t rows = detail::count_rows(*code_, columns.all, results.all); rows != 0) {
    detail::Run{*code_, columns.all, results.all, rows}.all_rows();
  }
}

}  // namespace pleach::scalar

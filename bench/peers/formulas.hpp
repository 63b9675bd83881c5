// The formulas and the table that every evaluator is given.
#pragma once

#include <array>
#include <chrono>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace formulas {

inline constexpr std::size_t rows = 1'000'000;

struct Case {
  std::string name;
  std::string variables;  // a letter each
  std::string text;
  // Parts of the text that are named by a capital letter, for those who would compute them twice.
  std::vector<std::pair<char, std::string>> parts{};

  std::string whole_text() const {
    std::string whole = text;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) {
      for (std::size_t at = 0; (at = whole.find(part->first)) != std::string::npos;) {
        whole.replace(at, 1, "(" + part->second + ")");
      }
    }
    return whole;
  }
};

inline const std::array<Case, 3>& cases() {
  static const std::array<Case, 3> all{{
      {"rational", "x",
       "(1.08 - 0.12*x + 0.004*x^2 - 0.0014*x^3) / (1 + 0.58*x + 0.24*x^2 + 0.012*x^3)"},
      {"Gaussians", "x",
       "98.8*exp(-0.5*((x - 0.6)/0.23)^2) + 100.5*exp(-0.5*((x - 1.0)/0.19)^2)"
       " + 72.1*exp(-0.5*((x - 1.3)/0.31)^2)"},
      {"Black-Scholes",
       "sktv",
       "0.5*s*erfc(-D*0.7071067811865476) - 0.5*k*exp(-0.03*t)*erfc((W - D)*0.7071067811865476)",
       {{'W', "v*sqrt(t)"}, {'D', "(log(s/k) + (0.03 + 0.5*v^2)*t)/W"}}},
  }};
  return all;
}

using Columns = std::vector<std::vector<double>>;

inline Columns columns_for(const Case& formula) {
  std::minstd_rand random{1};
  Columns columns(formula.variables.size(), std::vector<double>(rows));
  for (std::vector<double>& column : columns) {
    for (double& value : column) value = 0.5 + static_cast<double>(random() % 10'000) / 10'000;
  }
  return columns;
}

struct Outcome {
  double seconds, sum;
};

// The best of three runs of `fill(results)`.
template <class Fill>
Outcome measure(Fill fill) {
  std::vector<double> results(rows);
  std::chrono::duration<double> best = std::chrono::hours{1};
  for (int run = 0; run != 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    fill(results);
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  return {best.count(), std::accumulate(results.begin(), results.end(), 0.0)};
}

}  // namespace formulas

// A binary sum tree over inputs: the least work that a query can do, so all that is timed is the
// engine's own.
#pragma once

#include <pleach/query.hpp>

#include <numeric>
#include <random>

namespace sum_tree {

constexpr int thousand = 1 << 10;
constexpr int million = 1 << 20;

struct Term : pleach::Input<double(int)> {};

// Positions are numbered as in a heap: the root is 1, and the last `Inputs` are the terms.
template <int Inputs>
double sum(pleach::Query& q, int position) {
  const int left = 2 * position;
  return left >= Inputs ? q.get<Term>(left - Inputs) + q.get<Term>(left + 1 - Inputs)
                        : q.get<sum<Inputs>>(left) + q.get<sum<Inputs>>(left + 1);
}

// The terms are whole numbers, so their sum is exact in any order.
template <int Inputs>
struct Terms {
  std::vector<double> values = std::vector<double>(Inputs, 1.0);
  std::minstd_rand random{1};

  int pick() { return static_cast<int>(random() % Inputs); }
  int edit() {
    const int index = pick();
    ++values[static_cast<std::size_t>(index)];
    return index;
  }
  double operator[](int index) const { return values[static_cast<std::size_t>(index)]; }
  double total() const { return std::accumulate(values.begin(), values.end(), 0.0); }
};

template <int Inputs>
double fill(pleach::Engine& engine, const Terms<Inputs>& terms) {
  for (int i = 0; i != Inputs; ++i) {
    engine.set<Term>(i, terms[i]);
  }
  return engine.get<sum<Inputs>>(1);
}

// Makes `edits` edits at random and reads the sum, `rounds` times over, and returns the last sum.
template <int Inputs>
double follow(pleach::Engine& engine, Terms<Inputs>& terms, std::size_t rounds, int edits) {
  double total = 0;
  for (std::size_t round = 0; round != rounds; ++round) {
    for (int i = 0; i != edits; ++i) {
      const int index = terms.edit();
      engine.set<Term>(index, terms[index]);
    }
    total = engine.get<sum<Inputs>>(1);
  }
  return total;
}

}  // namespace sum_tree

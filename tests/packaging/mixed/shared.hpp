// What the two files of a program share. One is header-only, and one has PLEACH_COMPILED.
#pragma once

#include <pleach/scalar.hpp>

struct Pair {
  pleach::Ref<> first, second;
};
PLEACH_FIELDS(Pair, first, second);

inline double total(pleach::Query& q, const pleach::Ref<Pair>& pair) {
  using namespace pleach::scalar;
  return q.get<evaluate>(pleach::cast<Expr>(pair->first)) +
         q.get<evaluate>(pleach::cast<Expr>(pair->second));
}

// The square of `x`, and its derivative.
pleach::Ref<Pair> square_and_slope(pleach::Factory& nodes, pleach::Engine& engine);
double total_at(pleach::Engine& engine, const pleach::Ref<Pair>& pair, double x);

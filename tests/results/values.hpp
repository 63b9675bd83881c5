// Queries whose keys, values and diagnostics hold nodes, and much else that `save` can write.
#pragma once

#include <pleach/query/parallel.hpp>

#include "results/process.hpp"

#include <numeric>
#include <unordered_map>

namespace pleach::test::values {

using Term = Ref<struct Atom, struct Pair>;

struct Atom {
  std::string name;
  int line = 0;
};
PLEACH_FIELDS(Atom, name, ignore(line));
PLEACH_NAME(Atom, "test.Atom");

struct Pair {
  Term lhs, rhs;
};
PLEACH_FIELDS(Pair, lhs, rhs);
PLEACH_NAME(Pair, "test.Pair");

struct Program : Input<Term()> {};
struct Weights : Input<std::unordered_map<std::string, double>(int)> {};

struct Remark {
  Term where;
  std::optional<Path> path;

  friend bool operator==(const Remark&, const Remark&) = default;
};
PLEACH_FIELDS(Remark, where, path);

/// A balanced tree over the atoms from `first` up to `last`.
inline Term tree(Factory& nodes, int first, int last) {
  if (last - first == 1) return nodes.make<Atom>("a" + std::to_string(first), first);
  const int middle = first + (last - first) / 2;
  return nodes.make<Pair>(tree(nodes, first, middle), tree(nodes, middle, last));
}

// It is never declared.
inline int line_of(Query& q, const Term& term) {
  if (const auto pair = as<Pair>(term)) return q.get<line_of>(pair->lhs);
  q.emit(Remark{term, Path{"line"}});
  return cast<Atom>(term)->line;
}

inline int lines(Query& q, const Term& term) {
  if (const auto pair = as<Pair>(term)) {
    const auto both = get_all<lines>(q, {pair->lhs, pair->rhs});
    return both[0] % 1000 + both[1] % 1000;
  }
  return term ? cast<Atom>(term)->line : 0;
}

inline Term tagged(Query& q, int tag) {
  return q.make<Pair>(q.get<Program>(), q.make<Atom>("tag", tag));
}

inline std::vector<double> scaled(Query& q, int first, int last) {
  std::vector<double> all;
  for (int key = std::max(first, 0); key < std::min(last, 100); ++key) {
    const auto* const weights = q.find<Weights>(key);
    all.push_back(weights != nullptr ? weights->at("x") * q.get<line_of>(q.get<Program>()) : -0.0);
  }
  return all;
}

// It is never declared.
inline double total(Query& q) {
  const std::vector<double>& all = q.get<scaled>(0, 100);
  return std::accumulate(all.begin(), all.end(), 3.0) + q.get<lines>(q.get<Program>());
}

inline double wide(Query& q) {
  for (int key = 0; key != 20; ++key) q.find<Weights>(key);
  return q.get<total>();
}

inline std::pair<Term, double> everything(Query& q) {
  q.get<line_of>(cast<Pair>(q.get<Program>())->rhs);
  return {q.get<tagged>(1), q.get<wide>()};
}

struct Compiler : Process {
  explicit Compiler(std::shared_ptr<CacheStore> store, int atoms = 40)
      : Process{{std::move(store)}} {
    stored.input<Program>("program");
    stored.input<Weights>("weights");
    stored.query<lines>("lines");
    stored.query<tagged>("tagged");
    stored.query<scaled>("scaled");
    stored.query<everything>("everything");
    stored.diagnostic<Remark>("remark");
    engine.set<Program>(tree(nodes, 1, atoms + 1));
    engine.set<Weights>(1, {{"x", 0.5}, {"y", 2}, {"z", 3}});
  }
};

}  // namespace pleach::test::values

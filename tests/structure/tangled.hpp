// Small graphs whose shared parts are bound in exponentially many ways.
#pragma once

#include "language.hpp"

#include <functional>
#include <random>

namespace lambda {

// `fn(x0..xn) K`, where K starts as the sum of all, and n times becomes `if xi then (let xi = z in
// K) else K`.
inline Term rebinding_tower(const Writer& w, int levels, const std::string& prefix = "x") {
  const Variables names = w.many(prefix, levels + 1);
  Term term = names[0];
  for (std::size_t i = 1; i != names.size(); ++i) {
    term = w.op("+", {term, names[i]});
  }
  for (std::size_t i = 0; i + 1 != names.size(); ++i) {
    term = w.op("if", {names[i], w.let(names[i], w.z, term), term});
  }
  return w.fn(names, term);
}

// It has no free variable, but makes any graph that holds it tangled.
inline Term knot(const Writer& w) {
  Term term = w.block({w.assign(w.var("knot"), w.num(0))});
  for (int level = 0; level != 14; ++level) {
    term = w.block({term, term});
  }
  return term;
}

// Statements with no scope between them, most of them many times over, so that their bindings pile
// up in one block.
inline Term shared_statements(const Writer& w, unsigned seed, unsigned other_names, int levels) {
  std::mt19937 shape{seed};
  std::mt19937 slips{other_names};
  const auto name = [&] {
    const auto usual = shape() + other_names % 2;
    return w.var(
        std::string(1, static_cast<char>('a' + (slips() % 40 == 0 ? slips() : usual) % 3)));
  };
  const auto statement = [&]() -> Term {
    const auto kind = shape() % 5;
    const Variable variable = name();
    return kind < 2    ? w.declare(variable, shape() % 2 == 0 ? Term{name()} : w.x)
           : kind == 2 ? w.dim(variable)
                       : Term{variable};
  };
  Term term = statement();
  for (int level = 0; level != levels; ++level) {
    term = w.probe({term, statement(), shape() % 4 == 0 ? w.block({term}) : term, statement()});
  }
  return w.tuple({w.block({term, name(), name()}), w.fn({name()}, term)});
}

// One `shape` with several `names` gives terms that differ only in a few names.
struct Tangle {
  unsigned shape, names = 0;
  int levels;
  int variables = levels;
  std::string prefix = "v";
};

// Each level has the one below twice, under bindings that differ. The bottom uses or defines
// every variable.
inline Term tangled_term(const Writer& w, const Tangle& tangle, const Term& leaf) {
  std::mt19937 shape{tangle.shape};
  std::mt19937 slips{tangle.names};
  const Variables all = w.many(tangle.prefix, tangle.variables);
  const auto name = [&](std::size_t usual) {
    const bool slipped = tangle.names != 0 && slips() % (4 * all.size()) == 0;
    return all[(slipped ? slips() : usual) % all.size()];
  };
  const auto defs = shape() % 3;
  Terms bottom{leaf};
  for (std::size_t i = 0; i != all.size(); ++i) {
    const bool is_def = defs != 0 && shape() % 2 == 0;
    bottom.push_back(!is_def ? Term{name(i)} : defs == 1 ? w.dim(name(i)) : w.assign(name(i), w.z));
  }
  if (shape() % 2 == 0) {
    bottom.push_back(w.assign(w.var("statement"), w.draw("r")));
  }
  Term term = shape() % 2 == 0 ? w.block({w.probe(bottom)}) : w.probe(bottom);

  const std::array<std::function<Term(const Variable&)>, 8> around{
      [&](const Variable& v) { return w.let(v, w.z, term); },
      [&](const Variable& v) { return w.fn({v}, term); },
      [&](const Variable& v) {
        return w.block({w.assign(v, w.z), term});
      },
      [&](const Variable& v) {
        return w.block({w.declare(v, w.z), term});
      },
      [&](const Variable& v) {
        return w.block({w.dim(v), term, v});
      },
      [&](const Variable& v) {
        return w.nodes.make(Loop{w.z, v, term, {name(shape())}});
      },
      [&](const Variable&) { return w.block({term}); },
      [&](const Variable&) { return term; }};
  const auto favourite = shape();
  const bool is_mixed = shape() % 2 == 0;
  for (int level = 0; level != tangle.levels; ++level) {
    const auto i = static_cast<std::size_t>(level);
    Terms both{around[(is_mixed ? shape() : favourite) % 6](name(i))};
    both.push_back(around[(is_mixed ? shape() : favourite / 6) % around.size()](name(i + 1)));
    std::swap(both[0], both[shape() % 2]);
    term = w.probe(both);
  }
  return shape() % 3 == 0 ? w.block({term}) : w.fn({all.begin(), all.end() - shape() % 2}, term);
}

}  // namespace lambda

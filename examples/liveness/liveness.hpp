// Liveness, as its equation is written: a variable is live on entry to a block if the block uses
// it, or if it is live on entry to a successor and the block does not define it.
#pragma once

#include <pleach/query.hpp>
#include <pleach/query/cycles.hpp>

namespace liveness {

using Set = std::vector<int>;  // of variables, sorted

struct Block {
  Set uses, defines;
  std::vector<int> successors;
};
PLEACH_FIELDS(Block, uses, defines, successors);

struct Blocks : pleach::Input<Block(int)> {};

inline Set plus(const Set& a, const Set& b) {
  Set result(a.size() + b.size());
  result.erase(std::set_union(a.begin(), a.end(), b.begin(), b.end(), result.begin()),
               result.end());
  return result;
}

inline Set minus(Set a, const Set& b) {
  std::erase_if(a, [&](int each) { return std::binary_search(b.begin(), b.end(), each); });
  return a;
}

inline Set live_in(pleach::Query& q, int block);

}  // namespace liveness

template <>
struct pleach::OnCycle<liveness::live_in> {
  static liveness::Set initial(int /*block*/) { return {}; }
};

inline liveness::Set liveness::live_in(pleach::Query& q, int block) {
  const Block& code = q.get<Blocks>(block);
  Set out;
  for (const int successor : code.successors) {
    out = plus(out, q.get<live_in>(successor));
  }
  return plus(code.uses, minus(std::move(out), code.defines));
}

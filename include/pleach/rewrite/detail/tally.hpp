// How a stretch of a program mentions each variable, as maps that share their parts. They are
// binary tries on the bits of a symbol, lowest first, so joining costs about the smaller of two.
#pragma once

#include <pleach/detail/id.hpp>

#include <array>
#include <limits>
#include <vector>

namespace pleach::detail {

constexpr std::size_t saturated_sum(std::size_t a, std::size_t b) {
  return a + b >= a ? a + b : std::numeric_limits<std::size_t>::max();
}

// That of one variable. Its defs and declares are those that reach the end of the stretch.
struct Tally {
  Id symbol = 0;
  bool defines = false, declares = false;
  std::size_t outer = 0;      // what a binding around the stretch would take
  std::size_t after_def = 0;  // those of them that follow the first def
  std::size_t declared = 0;   // what the declares take

  bool binds() const { return defines || declares; }

  Tally then(const Tally& next) const {
    Tally both = *this;
    if (declares) {
      both.declared = saturated_sum(declared, saturated_sum(next.outer, next.declared));
      return both;
    }
    return {symbol,
            defines || next.defines,
            next.declares,
            saturated_sum(outer, next.outer),
            defines ? saturated_sum(after_def, next.outer) : next.after_def,
            next.declared};
  }
};

class TallyMaps {
 public:
  using Map = Id;  // 0 is empty, an odd one is a tally, and an even one is a fork

  Map of(const Tally& tally) {
    tallies_.push_back(tally);
    return static_cast<Map>(2 * tallies_.size() - 1);
  }

  Tally find(Map map, Id symbol) const {
    for (Id bits = symbol; is_fork(map); bits /= 2) {
      map = forks_[map / 2].sides[bits % 2];
    }
    return map != 0 && tallies_[map / 2].symbol == symbol ? tallies_[map / 2] : Tally{};
  }

  // One stretch, and then the other.
  Map join(Map a, Map b, unsigned bit = 0) {
    if (a == 0 || b == 0) {
      return a + b;
    }
    if (!is_fork(a) && !is_fork(b) && tallies_[a / 2].symbol == tallies_[b / 2].symbol) {
      return of(tallies_[a / 2].then(tallies_[b / 2]));
    }
    const Map even = join(side(a, 0, bit), side(b, 0, bit), bit + 1);
    return fork(even, join(side(a, 1, bit), side(b, 1, bit), bit + 1));
  }

  // The stretch in a scope of its own. It costs only what that binds.
  Map close(Map map) {
    if (!binds(map)) {
      return map;
    }
    if (!is_fork(map)) {
      const Tally open = tallies_[map / 2];
      return open.outer != 0 ? of({.symbol = open.symbol, .outer = open.outer}) : 0;
    }
    const Map even = close(forks_[map / 2].sides[0]);
    return fork(even, close(forks_[map / 2].sides[1]));
  }

 private:
  struct Fork {
    std::array<Map, 2> sides;
    bool binds;  // whether any tally below it does
  };

  static bool is_fork(Map map) { return map != 0 && map % 2 == 0; }

  bool binds(Map map) const {
    return map % 2 == 0 ? forks_[map / 2].binds : tallies_[map / 2].binds();
  }

  Map side(Map map, Id which, unsigned bit) const {
    return is_fork(map)                                     ? forks_[map / 2].sides[which]
           : (tallies_[map / 2].symbol >> bit) % 2 == which ? map
                                                            : 0;
  }

  Map fork(Map even, Map odd) {
    if ((even == 0 || odd == 0) && !is_fork(even + odd)) {
      return even + odd;
    }
    forks_.push_back({{even, odd}, binds(even) || binds(odd)});
    return static_cast<Map>(2 * (forks_.size() - 1));
  }

  std::vector<Tally> tallies_;
  std::vector<Fork> forks_{1};
};

}  // namespace pleach::detail

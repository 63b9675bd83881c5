// A hash of a graph that is the same under any bindings, because it never looks a variable up. It
// keeps, for each variable, a hash of the positions at which it occurs, and a binder takes those
// into its own hash. So a node is sketched once, however many ways it is bound.
//
// Joining two parts rehashes only the positions in the lighter one, marked with the hash of the
// join; those in the heavier one stay as they are. That is the idea of Maziarz and others, "Hashing
// modulo alpha-equivalence". docs/formats.md specifies each step, as version 2 of the digest.
//
// Whether a def binds depends on what is around it, so it is taken both ways: its scope claims the
// positions from the def on, and they also stay on offer to an outer binder of that name. A declare
// always binds, so each join takes the positions that it reaches into the shape.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

// `Hasher::operator()(tag, values)` makes one `Hasher::Value` of several.
template <class Hasher>
class Sketch {
 public:
  using Value = typename Hasher::Value;

  struct Positions {
    Value hash{};
    Atom first{};
    std::int64_t rank = 0;  // among free atoms, in order of first use
  };

  // A sketch apart from any walk and its symbols is a head and a list of entries.
  struct Head {
    Value shape;
    std::uint64_t weight;
    std::int64_t lowest_rank, highest_rank;
    std::size_t count;  // of the entries
  };
  struct Entry {
    Positions positions;
    std::size_t table;
  };

  explicit Sketch(const Value& shape = {}) : shape_{shape} {}

  // One occurrence of an atom: a use, a def or a declare.
  Sketch(Id symbol, const Atom& atom, Op op) {
    (op == Op::def ? defined_ : op == Op::declare ? declared_ : free_)[symbol] = {{}, atom};
  }

  template <class Symbols>
  Sketch(const Head& head, const Entry* entries, Symbols& symbols)
      : shape_{head.shape},
        weight_{head.weight},
        lowest_rank_{head.lowest_rank},
        highest_rank_{head.highest_rank} {
    for (const auto& [positions, table] : std::span{entries, head.count}) {
      (this->*tables[table])[symbols.symbol(positions.first)] = positions;
    }
  }

  Head head() const {
    return {shape_, weight_, lowest_rank_, highest_rank_,
            free_.size() + defined_.size() + claimed_.size() + declared_.size()};
  }

  std::vector<Entry> entries() const {
    std::vector<Entry> all;
    for (std::size_t table = 0; table != tables.size(); ++table) {
      for (const auto& [symbol, positions] : this->*tables[table]) {
        all.push_back({positions, table});
      }
    }
    return all;
  }

  const Value& shape() const { return shape_; }

  // The atoms that nothing here binds, in order of first use.
  std::vector<std::pair<Id, Positions>> free() const {
    std::vector<std::pair<Id, Positions>> listed{free_.begin(), free_.end()};
    std::sort(listed.begin(), listed.end(),
              [](const auto& a, const auto& b) { return a.second.rank < b.second.rank; });
    return listed;
  }

  // The variables that a def binds, unless something around it has.
  const auto& claimed() const { return claimed_; }

  // Appends the part that is visited next.
  void join(Sketch next, Hasher& hash) {
    const Value shape = resolve(next, hash('j', {shape_, next.shape_}), hash);
    next.cover(defined_, shape, hash);
    const bool next_is_heavier = next.weight_ > weight_;
    const std::uint64_t weight = std::min(weight_ + next.weight_, heaviest);
    if (next_is_heavier) {
      std::swap(*this, next);
    }
    shape_ = shape;
    weight_ = weight;
    auto listed = next.free();
    if (next_is_heavier) {
      std::reverse(listed.begin(), listed.end());
    }
    for (const auto& [symbol, positions] : listed) {
      const bool is_first = next_is_heavier || !free_.contains(symbol);
      Positions& joined = add('f', shape, positions, free_, symbol, hash);
      if (is_first) {
        joined.first = positions.first;
        joined.rank = next_is_heavier ? --lowest_rank_ : ++highest_rank_;
      }
    }
    add_all('d', next.defined_, defined_, hash);
    add_all('c', next.claimed_, claimed_, hash);
    add_all('l', next.declared_, declared_, hash);
  }

  // Ends a scope around this part.
  void close(Hasher& hash) {
    std::vector<Value> claims;
    for (const auto& [symbol, positions] : defined_) {
      claims.push_back(positions.hash);
    }
    shape_ = with_all('k', shape_, claims, hash);
    declared_ = {};
    add_all('e', std::exchange(defined_, {}), claimed_, hash);
  }

  // Binds a variable around this part, which is closed.
  void bind(Id symbol, Hasher& hash) {
    for (const auto& [tag, table] : {std::pair{'B', &free_}, {'b', &claimed_}}) {
      if (const auto taken = table->extract(symbol)) {
        shape_ = hash(tag, {shape_, taken.mapped().hash});
      }
    }
    shape_ = hash('s', {shape_});
  }

 private:
  using Table = std::unordered_map<Id, Positions>;

  static constexpr std::uint64_t heaviest = std::uint64_t{1} << 62U;

  static Positions& add(char tag, const Value& where, const Positions& more, Table& table,
                        Id symbol, Hasher& hash) {
    const auto [at, is_new] = table.try_emplace(symbol, more);
    Positions& positions = at->second;
    positions.hash =
        is_new ? hash(tag, {where, more.hash}) : hash(tag, {where, more.hash, positions.hash});
    return positions;
  }

  void add_all(char tag, const Table& from, Table& to, Hasher& hash) {
    for (const auto& [symbol, positions] : from) {
      add(tag, shape_, positions, to, symbol, hash);
    }
  }

  static Value with_all(char tag, Value shape, std::vector<Value>& values, Hasher& hash) {
    std::sort(values.begin(), values.end());
    for (const Value& value : values) {
      shape = hash(tag, {shape, value});
    }
    return shape;
  }

  static std::vector<Id> in_both(const Table& a, const Table& b) {
    std::vector<Id> symbols;
    for (const auto& [symbol, positions] : a.size() < b.size() ? a : b) {
      a.contains(symbol) && b.contains(symbol) ? symbols.push_back(symbol) : void();
    }
    return symbols;
  }

  // Takes out of `next` what the declares here bind, and returns `shape` with those positions.
  Value resolve(Sketch& next, const Value& shape, Hasher& hash) {
    if (declared_.empty()) {
      return shape;
    }
    std::vector<Value> bound;
    for (const auto& [tag, table] :
         {std::pair{'U', &next.free_}, {'V', &next.defined_}, {'W', &next.claimed_}}) {
      for (const Id symbol : in_both(declared_, *table)) {
        bound.push_back(
            hash(tag, {declared_.at(symbol).hash, table->extract(symbol).mapped().hash}));
      }
    }
    for (const Id symbol : in_both(declared_, next.declared_)) {
      declared_.erase(symbol);
    }
    return with_all('r', shape, bound, hash);
  }

  // What follows a def of the same variable belongs to that def.
  void cover(const Table& earlier, const Value& where, Hasher& hash) {
    for (const auto& [tag, table] : {std::pair{'F', &free_}, {'C', &claimed_}}) {
      for (const Id symbol : in_both(earlier, *table)) {
        add(tag, where, table->extract(symbol).mapped(), defined_, symbol, hash);
      }
    }
  }

  Value shape_{};
  std::uint64_t weight_ = 1;  // the parts that were joined, counted as in a tree
  // Each occurrence that no bind here takes is in one of these.
  Table free_;
  Table defined_;   // from a def on, in the scope around this part
  Table claimed_;   // from a def on, in a scope within this part
  Table declared_;  // Apart from those: the last declare of each, in the scope around this part.
  std::int64_t lowest_rank_ = 0, highest_rank_ = 0;

  static constexpr std::array tables{&Sketch::free_, &Sketch::defined_, &Sketch::claimed_,
                                     &Sketch::declared_};
};

}  // namespace pleach::detail

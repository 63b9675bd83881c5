// Lets a walk that tracks scopes reuse its result for a shared node wherever the node's variables
// are bound in the same way, however the environment differs otherwise.
//
// There are two tests. The quick one passes if the bindings that the last visit used still stand,
// and no newer one shadows a variable that it looked up. The full one takes the visit's footprint,
// the lookups that reached outside it, and uses what those find now as the key to a table of
// results. A footprint may be far larger than the node's own work, so it is made only once visiting
// again has cost as much.
//
// A visit whose defs outlive it has an effect, so it is never reused.
#pragma once

#include <pleach/structure/detail/lookup_log.hpp>
#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

template <class Result>
class Visits {
 public:
  explicit Visits(Scopes& scopes) : scopes_{scopes} {}

  // Call for each node reached, shared or not.
  void count_step() {
    if (!open_.empty()) {
      ++records_[open_.back().record - 1].spent;
    }
  }

  // Call for each lookup that a result depends on. For a def that binds, `bind` is what binds it.
  template <class Bind>
  void look_up(Lookup lookup, Bind&& bind) {
    if (open_.empty()) {
      bind();
      return;
    }
    const Scopes::Binding* const found = scopes_.binding(lookup.symbol);
    lookup.serial = found != nullptr ? found->serial : 0;
    log_.add(lookup);
    count_step();
    Visit& visit = visits_[open_.back().visit - 1];
    ++visit.lookups;
    const std::array symbols{lookup.symbol, lookup.partner != 0 ? lookup.partner : lookup.symbol};
    for (const Id symbol : symbols) {
      if (const Id place = scopes_[symbol].binding; place <= visit.depth) {
        visit.needs = std::max(visit.needs, place);
      }
    }
    bind();
    for (const Id symbol : symbols) {
      scopes_[symbol].looked_up = log_.now();
    }
  }
  void look_up(const Lookup& lookup) {
    look_up(lookup, [] {});
  }

  // The record of a node, or a pair of nodes. Whether a scope is open decides what a def does, so
  // each has two.
  Id record(Id node, Id other = 0) {
    const std::uint64_t key =
        (std::uint64_t{node} << 32U | other) * 2 + static_cast<std::uint64_t>(scopes_.is_open());
    const auto tag = static_cast<std::uint32_t>(mix(0, key));
    Id id = index_.find(tag, [&](Id known) { return records_[known - 1].key == key; });
    if (id == 0) {
      index_.make_room();
      records_.push({key});
      index_.insert(tag, id = static_cast<Id>(records_.size()));
    }
    return id;
  }

  // The result of the last visit, whether or not it holds here.
  const Result* last(Id record) const {
    const Id visit = records_[record - 1].last;
    return visit != 0 ? &visits_[visit - 1].result : nullptr;
  }

  // The last result, if the quick test shows that it holds here.
  const Result* repeat(Id record) {
    const Id id = records_[record - 1].last;
    if (id == 0 || !still_holds(id)) {
      return nullptr;
    }
    if (!open_.empty()) {
      log_.reuse(id);
      pass_outwards(visits_[id - 1]);
    }
    return &visits_[id - 1].result;
  }

  // A result for the same `state(lookup)` of each lookup in the footprint. If there is none, a
  // visit has begun, and the caller must `end` it.
  template <class State>
  const Result* recall_or_begin(Id id, State&& state) {
    Record& record = records_[id - 1];
    if (record.footprint_of == 0 && record.last != 0 &&
        std::min<std::size_t>(visits_[record.last - 1].lookups, scopes_.symbol_count()) <=
            4 * record.spent) {
      record.footprint_of = record.last;
    }
    if (record.footprint_of == 0) {
      begin(id, nullptr);
      return nullptr;
    }
    const std::vector<Lookup>& lookups = log_.footprint(record.footprint_of);
    std::vector<std::uint64_t> way{id};
    for (const Lookup& lookup : lookups) {
      way.push_back(state(lookup));
    }
    Id& same_way = ways_[std::move(way)];
    begin(id, &same_way);
    if (same_way == 0) {
      return nullptr;
    }
    for (const Lookup& lookup : lookups) {
      look_up(lookup);
    }
    end(Result{visits_[same_way - 1].result});
    return &visits_.back().result;
  }

  // Both tests, for a walk that needs nothing between them.
  template <class State>
  const Result* reuse_or_begin(const Node& node, State&& state) {
    const Id id = record(node.id);
    const Result* const known = repeat(id);
    return known != nullptr ? known : recall_or_begin(id, state);
  }

  void end(Result result) {
    const Open open = open_.pop();
    log_.end(open.visit);
    Visit& visit = visits_[open.visit - 1];
    if (!open_.empty()) {
      pass_outwards(visit);
    }
    if (const auto around = scopes_.bindings(); around.size() == visit.depth) {
      visit.innermost = visit.needs != 0 ? around[visit.needs - 1].serial : 0;
      visit.result = std::move(result);
      records_[open.record - 1].last = open.visit;
      if (open.same_way != nullptr) {
        *open.same_way = open.visit;
      }
    }
  }

 private:
  struct Visit {
    std::uint32_t earliest;       // start among this visit and those that it reused
    std::uint32_t depth;          // the number of bindings around it
    std::uint32_t needs = 0;      // how many of those, from the outermost, cover all that it used
    std::uint32_t innermost = 0;  // the serial of the last that it needs
    std::uint32_t lookups = 0;    // at least the size of its footprint
    Result result{};
  };

  struct Record {
    std::uint64_t key;
    std::uint64_t spent = 0;  // on visits to it, less those nested in them
    Id last = 0;
    Id footprint_of = 0;  // Any visit's will do, but the keys of all must line up.
  };

  struct Open {
    Id record, visit;
    Id* same_way;
  };

  static constexpr std::uint32_t most = 1U << 30U;

  void begin(Id record, Id* same_way) {
    if (log_.now() > most) {
      throw LimitError{"this graph binds its shared parts in too many different ways to walk"};
    }
    visits_.push_back({log_.now(), static_cast<std::uint32_t>(scopes_.bindings().size())});
    open_.push({record, log_.begin(scopes_.bindings_made()), same_way});
  }

  // If an inner visit needs a binding made in the outer, what else it needs is unknown.
  void pass_outwards(const Visit& inner) {
    Visit& outer = visits_[open_.back().visit - 1];
    outer.earliest = std::min(outer.earliest, inner.earliest);
    outer.needs = std::max(outer.needs, std::min(inner.needs, outer.depth));
    outer.lookups = std::min(outer.lookups + inner.lookups, most);
  }

  bool still_holds(Id id) {
    constexpr std::size_t most_to_ask_about = 16;
    const Visit& visit = visits_[id - 1];
    const auto around = scopes_.bindings();
    if (around.size() < visit.needs ||
        (visit.needs != 0 && around[visit.needs - 1].serial != visit.innermost)) {
      return false;
    }
    // Of the newer bindings, those whose variables nobody has looked up since it began are
    // harmless.
    std::size_t harmless = around.size();
    while (visit.lookups != 0 && harmless != 0 && around[harmless - 1].upsets > visit.earliest &&
           !log_.is_outside(id, around[harmless - 1].serial)) {
      if (around.size() - --harmless > most_to_ask_about) {
        return false;
      }
    }
    const auto doubtful = around.subspan(harmless);
    return std::none_of(doubtful.begin(), doubtful.end(), [&](const Scopes::Binding& binding) {
      return scopes_[binding.symbol].looked_up > visit.earliest &&
             (visit.lookups <= most_to_ask_about || log_.reaches_outside(id, binding.symbol));
    });
  }

  Scopes& scopes_;
  LookupLog<> log_;
  IdTable index_;
  Stack<Record> records_;
  std::vector<Visit> visits_;
  Stack<Open> open_;
  std::unordered_map<std::vector<std::uint64_t>, Id, Hash> ways_;
};

// A node with one handle to it is reached only as often as its one parent.
inline bool may_be_shared(const Node& node) {
  return node.count.load(std::memory_order_relaxed) > 1;
}

}  // namespace pleach::detail

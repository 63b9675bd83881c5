// Lets a walk that tracks scopes reuse its result for a shared node wherever the node's variables
// are bound in the same way, however the environment differs otherwise.
//
// There are two tests. The quick one passes if the bindings that the last visit used still stand,
// and no newer one shadows a variable that it looked up. The full one takes the visit's footprint,
// the lookups that reached outside it, and uses what those find now as the key to a table of
// results. A footprint may be far larger than the node's own work, so it is made only once visiting
// again has cost as much.
//
// A visit whose bindings outlive it fails the quick test. The full one can make them again.
#pragma once

#include <pleach/reflect/hash.hpp>
#include <pleach/structure/detail/lookup_log.hpp>
#include <pleach/structure/detail/scopes.hpp>

namespace pleach::detail {

// What a walk's results depend on.
enum class Depends {
  on_place,    // Where bindings outlive a visit, on more than its lookups, so that is never reused.
  on_way,      // On the states of all its lookups together.
  on_answers,  // The same, but which lookups it makes may depend on what earlier ones found.
  // On each lookup's state alone, which is below 16: the result is a flag that any of them may
  // raise. So a node is visited only while some lookup is in a state that it has not been in.
  on_each,
};

template <class Result, Depends depends = Depends::on_place>
class Visits {
 public:
  // The walk makes its bindings `abreast` at a time.
  explicit Visits(Scopes<>& scopes, std::size_t abreast = 1) : scopes_{scopes}, abreast_{abreast} {}

  // How many it has logged.
  std::size_t lookups() const { return log_.now(); }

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
    const Scopes<>::Binding* const found = scopes_.binding(lookup.symbol);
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
      push(records_, {key});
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
    if (const Id any = depends == Depends::on_place ? record.last : record.latest;
        record.footprint_of == 0 && any != 0 &&
        std::min<std::size_t>(visits_[any - 1].lookups, scopes_.symbol_count()) <=
            4 * record.spent) {
      record.footprint_of = any;
    }
    if (record.footprint_of == 0) {
      begin(id, nullptr);
      return nullptr;
    }
    const std::vector<Lookup>& lookups = log_.footprint(record.footprint_of);
    Way& way = way_for(id, lookups, state);
    begin(id, way.is_known ? nullptr : &way);
    if (!way.is_known) {
      return nullptr;
    }
    for (const Lookup& lookup : lookups) {
      look_up(lookup);
    }
    for (const auto& [symbol, value] : way.defined) {
      scopes_.would_bind(symbol) ? scopes_.bind(symbol, value, Op::def) : void();
    }
    for (const auto& [symbol, value] : way.declared) {
      scopes_.bind(symbol, value, Op::declare);
    }
    end(way.result);
    return &way.result;
  }

  // Both tests, for a walk that needs nothing between them.
  template <class State>
  const Result* reuse_or_begin(const Node& node, State&& state, Id context = 0) {
    const Id id = record(node.id, context);
    const Result* const known = repeat(id);
    return known != nullptr ? known : recall_or_begin(id, state);
  }

  // The visits under way have passed over lookups, so none of them may be reused.
  void spoil() { spoiled_ = open_.size(); }

  void end(Result result) {
    const Open open = open_.back();
    open_.pop_back();
    log_.end(open.visit);
    Visit& visit = visits_[open.visit - 1];
    if (!open_.empty()) {
      pass_outwards(visit);
    }
    if (spoiled_ > open_.size()) {
      --spoiled_;
      return;
    }
    const auto around = scopes_.bindings();
    const auto left = around.subspan(visit.depth);
    records_[open.record - 1].latest = open.visit;
    if (open.way != nullptr && (left.empty() || depends != Depends::on_place) &&
        (depends != Depends::on_answers ||
         !log_.widen(records_[open.record - 1].footprint_of, open.visit))) {
      open.way->learn(result, left, abreast_);
    }
    if (left.empty()) {
      visit.innermost = visit.needs != 0 ? around[visit.needs - 1].serial : 0;
      visit.result = std::move(result);
      records_[open.record - 1].last = open.visit;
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
    Id latest = 0;
    Id last = 0;          // the latest whose bindings did not outlive it
    Id footprint_of = 0;  // Any visit's will do, but the keys of all must line up.
  };

  // What is known of a node under one way of binding it, or with `on_each`, under all so far.
  struct Way {
    bool is_known = false;
    Result result{};
    std::vector<std::pair<Id, std::uint64_t>> defined, declared;  // what outlives the visit
    std::vector<std::uint16_t> seen;  // for each lookup, a bit for each state

    void learn(const Result& found, std::span<const Scopes<>::Binding> left, std::size_t abreast) {
      is_known = true;
      if constexpr (depends == Depends::on_each) {
        result = result || found;
      } else {
        result = found;
      }
      IdSet listed;
      for (const auto& [symbol, value] : defined) {
        listed.insert(symbol);
      }
      for (const Scopes<>::Binding& binding : left) {
        if (binding.op == Op::def && listed.insert(binding.symbol)) {
          defined.emplace_back(binding.symbol, binding.value);
        }
      }
      learn_declared(left, abreast);
    }

    // Those that later ones shadow are dropped, or a graph that doubles would double the list.
    void learn_declared(std::span<const Scopes<>::Binding> left, std::size_t abreast) {
      IdSet later;
      declared.clear();
      for (; !left.empty(); left = left.first(left.size() - abreast)) {
        bool is_seen = false;
        for (const Scopes<>::Binding& binding : left.last(abreast)) {
          is_seen = (binding.op == Op::declare && later.insert(binding.symbol)) || is_seen;
        }
        for (std::size_t i = 1; is_seen && i <= abreast; ++i) {
          declared.emplace_back(left[left.size() - i].symbol, left[left.size() - i].value);
        }
      }
      std::reverse(declared.begin(), declared.end());
    }
  };

  struct Open {
    Id record, visit;
    Way* way;  // that is to learn from it
  };

  static constexpr std::uint32_t most = 1U << 30U;

  template <class State>
  Way& way_for(Id record, const std::vector<Lookup>& lookups, State& state) {
    std::vector<std::uint64_t> key{record};
    if constexpr (depends == Depends::on_each) {
      Way& way = ways_[std::move(key)];
      way.seen.resize(lookups.size());
      for (std::size_t i = 0; i != lookups.size(); ++i) {
        const auto seen = static_cast<std::uint16_t>(way.seen[i] | 1U << state(lookups[i]));
        way.is_known = std::exchange(way.seen[i], seen) == seen && way.is_known;
      }
      return way;
    } else {
      for (const Lookup& lookup : lookups) {
        key.push_back(state(lookup));
      }
      return ways_[std::move(key)];
    }
  }

  void begin(Id record, Way* way) {
    if (log_.now() > most) {
      throw LimitError{"this graph binds its shared parts in too many different ways to walk"};
    }
    visits_.push_back({log_.now(), static_cast<std::uint32_t>(scopes_.bindings().size())});
    push(open_, {record, log_.begin(scopes_.bindings_made()), way});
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
    return std::none_of(doubtful.begin(), doubtful.end(), [&](const Scopes<>::Binding& binding) {
      return scopes_[binding.symbol].looked_up > visit.earliest &&
             (visit.lookups <= most_to_ask_about || log_.reaches_outside(id, binding.symbol));
    });
  }

  Scopes<>& scopes_;
  std::size_t abreast_;
  LookupLog<> log_;
  IdTable index_;
  std::vector<Record> records_;
  std::vector<Visit> visits_;
  std::vector<Open> open_;
  std::size_t spoiled_ = 0;  // how many of those, from the outermost
  std::unordered_map<std::vector<std::uint64_t>, Way, Hash> ways_;
};

// A node with one handle to it is reached only as often as its one parent.
inline bool may_be_shared(const Node& node) {
  return node.count.load(std::memory_order_relaxed) > 1;
}

}  // namespace pleach::detail

// Structural comparison: two graphs walked in step, binding their variables in pairs. Hashes decide
// nothing here but the lookup of names.
#pragma once

#include <pleach/structure/detail/pairing.hpp>
#include <pleach/structure/detail/summary.hpp>
#include <pleach/structure/detail/visits.hpp>
#include <pleach/structure/options.hpp>

namespace pleach::detail {

template <class = void>
class Matcher {
 public:
  explicit Matcher(Compare options)
      : options_{options}, first_{options.variable_fields}, second_{options.variable_fields} {}

  // Whether they are equal. If not, the walk stays where it stopped, for `explain`.
  bool operator()(const Node& a, const Node& b) {
    push(frames_, {});
    push(items_, {Op::use, &a, &b});
    for (bool same = true; same;) {
      if (Frame& frame = frames_.back(); frame.next != items_.size()) {
        same = step(items_[frame.next++]);
      } else if (frames_.size() == 1) {
        return true;
      } else if (frame.fields_differ) {
        fields_at_fault_ = true;
        same = false;
      } else {
        same = leave();
      }
    }
    return false;
  }

  Mismatch explain() {
    std::string path;
    Mismatch found;
    std::vector<ItemPair> items;
    for (std::size_t i = 1; i != frames_.size(); ++i) {
      const ItemPair& parent = current(frames_[i - 1]);
      Pairing<> pairing{items, Pairing<>::Sees::structure, &(found = {})};
      if (!fields_at_fault_ || i + 1 != frames_.size()) {
        pairing.stop_at = frames_[i].next - 1 - frames_[i].first_item;
      }
      items.clear();
      pairing(node(parent.a), node(parent.b));
      append_steps(path, found.path);
    }
    if (!fields_at_fault_) {
      const ItemPair& item = current(frames_.back());
      const bool names = item.op == Op::identity || same_type(node(item.a), node(item.b));
      found = {{}, describe(item.op, item.a, names, false), describe(item.op, item.b, names, true)};
      if (!names && found.a == found.b) {
        found.a += " (" + node(item.a).kind->name + ")";
        found.b += " (" + node(item.b).kind->name + ")";
      }
    }
    return {std::move(path), std::move(found.a), std::move(found.b)};
  }

 private:
  struct Frame {
    std::size_t first_item = 0, next = 0;
    std::uint32_t defs_before = 0;
    bool fields_differ = false;  // after its last item
    bool is_visit = false;
    bool is_variable = false;
  };

  static const Node& node(const void* erased) { return *static_cast<const Node*>(erased); }
  static Atom atom(Op op, const void* what) {
    return op == Op::identity ? Atom{*static_cast<const Identity*>(what)} : Atom{node(what)};
  }
  const ItemPair& current(const Frame& frame) const { return items_[frame.next - 1]; }

  bool step(ItemPair item) {
    switch (item.op) {
      case Op::open:
        scopes_.open();
        return true;
      case Op::close:
        scopes_.close();
        return true;
      case Op::identity:
        return use(atom(item.op, item.a), atom(item.op, item.b));
      default:
        return same_type(node(item.a), node(item.b)) && enter(node(item.a), node(item.b));
    }
  }

  bool enter(const Node& a, const Node& b) {
    visits_.count_step();
    if ((!options_.variable_fields && a.is_variable()) || (&a == &b && matches_itself(a))) {
      return match_names();
    }
    // A variable is cheaper to compare again than to remember, so its children are remembered
    // instead.
    const bool is_visit =
        frames_.back().is_variable || (!a.is_variable() && (may_be_shared(a) || may_be_shared(b)));
    if (is_visit) {
      const Id record = visits_.record(a.id, b.id);
      const bool* known = visits_.repeat(record);
      if (known == nullptr) {
        const bool* const last = visits_.last(record);
        if (last != nullptr && !*last && match_summaries(a, b)) {
          return match_names();
        }
        known =
            visits_.recall_or_begin(record, [&](const Lookup& lookup) { return state(lookup); });
      }
      if (known != nullptr) {
        defs_bound_ += static_cast<std::uint32_t>(*known);
        return match_names();
      }
    }
    const std::size_t first = items_.size();
    const bool fields_agree = Pairing<>{items_}(a, b);
    if (fields_agree && items_.size() == first && !is_visit) {
      return match_names();
    }
    push(frames_, {first, first, defs_bound_, !fields_agree, is_visit, a.is_variable()});
    return true;
  }

  bool leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    items_.resize(frame.first_item);
    if (frame.is_visit) {
      visits_.end(defs_bound_ != frame.defs_before);
    }
    return match_names();
  }

  bool matches_itself(const Node& both) {
    const bool by_name = !scopes_.is_open() && !options_.map_free_variables;
    if (!both.has(trait::identities) && (by_name || !both.has(trait::variables))) {
      return true;
    }
    return match_summaries(both, both);
  }

  // For two nodes known to have one shape. False leaves it to the walk, which can say where.
  bool match_summaries(const Node& a, const Node& b) {
    const auto x = first_(a);
    const auto y = x && &a != &b ? second_(b) : x;
    return x && y && !scopes_.has_unbound_def(x->atoms) &&
           std::equal(x->atoms.begin(), x->atoms.end(), y->atoms.begin(), y->atoms.end(),
                      [&](const Atom& u, const Atom& v) { return use(u, v); });
  }

  // The last step for a pair of children, after their fields.
  bool match_names() {
    const ItemPair& item = current(frames_.back());
    if (!node(item.a).is_variable()) {
      return true;
    }
    Atom a{node(item.a)};
    a.mark_in_def(item.op == Op::def);
    const Atom b{node(item.b)};
    if (item.op == Op::use) {
      return use(a, b);
    }
    const Id x = scopes_.symbol(a);
    const Id y = scopes_.symbol(b.in_second());
    const auto bind = [&] {
      scopes_.bind(x, y, item.op);
      scopes_.bind(y, x, item.op);
    };
    if (scopes_.always_binds(item.op)) {
      bind();
    } else if (scopes_.would_bind(x) && scopes_.would_bind(y)) {
      visits_.look_up({x, y, true}, bind);
      ++defs_bound_;
    } else {
      return use(a, b);
    }
    return true;
  }

  bool use(const Atom& a, const Atom& b) {
    const Id x = scopes_.symbol(a);
    // Most uses are of a bound variable, whose partner is at hand.
    const Scopes<>::Binding* const binding = scopes_.binding(x);
    const auto partner = static_cast<Id>(binding != nullptr ? binding->value : 0);
    const Id y = partner != 0 && scopes_[partner].atom.same_name(b) ? partner
                                                                    : scopes_.symbol(b.in_second());
    if (!a.is_identity()) {
      visits_.look_up({x, y, a.in_def()});
    }
    const Relation relation = relate(x, y);
    if (relation == Relation::unpaired) {
      scopes_[x].mark = y;
      scopes_[y].mark = x;
    }
    return relation != Relation::different;
  }

  enum class Relation { different, same, unpaired };

  Relation relate(Id x, Id y) {
    const Scopes<>::Symbol& a = scopes_[x];
    const Scopes<>::Symbol& b = scopes_[y];
    bool same = a.mark == y;
    if (a.binding != 0 || b.binding != 0) {
      same = a.binding != 0 && b.binding == a.binding + 1;
    } else if (!a.atom.is_identity() && !options_.map_free_variables) {
      same = a.atom.same_name(b.atom);
    } else if (a.mark == 0 && b.mark == 0) {
      return Relation::unpaired;
    }
    return same ? Relation::same : Relation::different;
  }

  // All that a lookup's outcome depends on.
  std::uint64_t state(const Lookup& lookup) {
    const auto defines = [&](Id symbol) {
      return static_cast<std::uint64_t>(lookup.is_def && scopes_.would_bind(symbol));
    };
    return static_cast<std::uint64_t>(relate(lookup.symbol, lookup.partner)) << 2U |
           defines(lookup.symbol) << 1U | defines(lookup.partner);
  }

  static std::string brief_atom(const Atom& atom) {
    return atom.is_identity() ? to_text(atom.identity()) : brief(atom.variable().fields());
  }

  std::string describe(Op op, const void* what, bool as_name, bool second) {
    if (!as_name) {
      return brief(node(what).fields());
    }
    const std::string text = brief_atom(atom(op, what));
    const Id id = scopes_.symbol(second ? atom(op, what).in_second() : atom(op, what));
    if (const Id place = scopes_[id].binding; place != 0) {
      return text + " (binding " + std::to_string((place + 1) / 2) + " of " +
             std::to_string(scopes_.bindings().size() / 2) + " in scope)";
    }
    if (op == Op::def && scopes_.is_open()) {
      return text + " (defined here)";
    }
    if (op == Op::identity || options_.map_free_variables) {
      const Id partner = scopes_[id].mark;
      return partner == 0 ? text + " (first seen here)"
                          : text + " (already matched with " + brief_atom(scopes_[partner].atom) +
                                (second ? " in a)" : " in b)");
    }
    return text + " (free)";
  }

  Compare options_;
  Summariser<> first_, second_;
  Scopes<> scopes_;
  // A visit's result is whether any def bound. If none did, the two have one shape everywhere.
  Visits<bool, Depends::on_each> visits_{scopes_, 2};
  std::vector<Frame> frames_;
  std::vector<ItemPair> items_;
  std::uint32_t defs_bound_ = 0;
  bool fields_at_fault_ = false;
};

}  // namespace pleach::detail

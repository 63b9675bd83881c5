// The bindings in force at one point of a walk.
#pragma once

#include <pleach/structure/detail/atom.hpp>

namespace pleach::detail {

template <class = void>
class Scopes {
 public:
  // Each distinct atom that the walk has met, under an id from 1.
  struct Symbol {
    Atom atom;
    Id binding = 0;               // the innermost: its place on the stack, from 1
    std::uint32_t looked_up = 0;  // when a visit last depended on its binding; see visits.hpp
    Id mark = 0;                  // for the walk's own use
  };

  struct Binding {
    Id symbol;
    Id shadowed;
    std::uint32_t serial;  // from 1, in the order made
    std::uint32_t upsets;  // the latest lookup whose answer this or an outer binding has changed
    std::uint64_t value;   // for the walk's own use
    Op op;                 // of the field that made it
  };

  Id symbol(const Atom& atom) {
    const auto tag =
        static_cast<std::uint32_t>(atom.hash() ^ (atom.is_in_second() ? 0x80000000 : 0));
    const Id found = index_.find(tag, [&](Id id) { return (*this)[id].atom.same_name(atom); });
    if (found != 0) {
      return found;
    }
    index_.make_room();
    push(symbols_, {atom});
    index_.insert(tag, static_cast<Id>(symbols_.size()));
    return static_cast<Id>(symbols_.size());
  }

  Symbol& operator[](Id symbol) { return symbols_[symbol - 1]; }

  // Null if the symbol is free.
  const Binding* binding(Id symbol) const {
    const Id place = symbols_[symbol - 1].binding;
    return place != 0 ? &bindings_[place - 1] : nullptr;
  }

  // Whether a variable under `op` gets a new binding here, however it is bound already. Outside
  // every scope a declare, like a def, is only a use.
  bool always_binds(Op op) const { return op == Op::bind || (op == Op::declare && is_open()); }

  // Whether a def of this symbol would bind it here.
  bool would_bind(Id symbol) const { return is_open() && binding(symbol) == nullptr; }

  // Whether a def in the summary's node could be anything but a use here.
  bool has_unbound_def(std::span<const Atom> atoms) {
    return std::any_of(atoms.begin(), atoms.end(), [&](const Atom& atom) {
      return atom.in_def() && binding(symbol(atom)) == nullptr;
    });
  }

  std::size_t symbol_count() const { return symbols_.size(); }
  bool is_open() const { return !scopes_.empty(); }
  std::span<const Binding> bindings() const { return bindings_; }
  std::uint32_t bindings_made() const { return made_; }

  void open() { scopes_.push_back(bindings_.size()); }

  void close() {
    for (; bindings_.size() != scopes_.back(); bindings_.pop_back()) {
      (*this)[bindings_.back().symbol].binding = bindings_.back().shadowed;
    }
    scopes_.pop_back();
  }

  // Binds until the innermost scope closes.
  void bind(Id id, std::uint64_t value, Op op) {
    Symbol& bound = (*this)[id];
    const std::uint32_t outer = bindings_.empty() ? 0 : bindings_.back().upsets;
    push(bindings_, {id, bound.binding, ++made_, std::max(outer, bound.looked_up), value, op});
    bound.binding = static_cast<Id>(bindings_.size());
  }

 private:
  IdTable index_;
  std::vector<Symbol> symbols_;
  std::vector<Binding> bindings_;
  std::vector<std::size_t> scopes_;
  std::uint32_t made_ = 0;
};

}  // namespace pleach::detail

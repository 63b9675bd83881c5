#pragma once

#include <pleach/node/match.hpp>
#include <pleach/node/views.hpp>
#include <pleach/scalar/expr.hpp>

#include <bit>

namespace pleach::scalar::detail {

// Each comes after its operands.
inline std::vector<Ref<>> distinct_nodes(const std::vector<Expr>& roots) {
  return post_order({roots.begin(), roots.end()}, [](const Ref<>&) { return true; });
}

// The distinct nodes of some expressions in a row, with their operands by position.
class Tape {
 public:
  struct Entry {
    Expr node;
    std::array<std::uint32_t, 3> operands{};
    std::uint32_t arity = 0;
  };

  explicit Tape(const std::vector<Expr>& roots) {
    const std::vector<Ref<>> nodes = distinct_nodes(roots);
    entries_.reserve(nodes.size());
    places_.assign(std::bit_ceil(2 * nodes.size() + 1), none);
    for (const Ref<>& node : nodes) {
      Entry entry{cast<Expr>(node)};
      const auto add = [&](const auto&... operands) {
        ((entry.operands[entry.arity++] = places_[slot_of(operands)]), ...);
      };
      match(
          entry.node, [&](const Unary& n) { add(n.operand); },
          [&](const Binary& n) { add(n.lhs, n.rhs); },
          [&](const Select& n) { add(n.condition, n.if_true, n.if_false); }, [](const Expr&) {});
      places_[slot_of(entry.node)] = static_cast<std::uint32_t>(entries_.size());
      entries_.push_back(std::move(entry));
    }
  }

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](std::size_t place) const { return entries_[place]; }

  std::optional<std::uint32_t> find(const Expr& node) const {
    const std::uint32_t place = places_[slot_of(node)];
    return place != none ? std::optional{place} : std::nullopt;
  }

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  std::size_t slot_of(const Expr& node) const {
    for (std::size_t slot = hash_value(node);; ++slot) {
      slot &= places_.size() - 1;
      if (places_[slot] == none || entries_[places_[slot]].node == node) {
        return slot;
      }
    }
  }

  std::vector<Entry> entries_;
  // Open addressing, since a `std::unordered_map` would take a third of a gradient's time.
  std::vector<std::uint32_t> places_;
};

}  // namespace pleach::scalar::detail

#pragma once

#include <pleach/node/match.hpp>
#include <pleach/node/views.hpp>
#include <pleach/scalar/expr.hpp>

#include <unordered_map>

namespace pleach::scalar::detail {

// The distinct nodes of some expressions in a row, each after its operands.
class Tape {
 public:
  struct Entry {
    Expr node;
    std::array<std::uint32_t, 3> operands{};
    std::uint32_t arity = 0;
  };

  explicit Tape(const std::vector<Expr>& roots) {
    const std::vector<Ref<>> nodes =
        post_order({roots.begin(), roots.end()}, [](const Ref<>&) { return true; });
    entries_.reserve(nodes.size());
    places_.reserve(nodes.size());
    for (const Ref<>& node : nodes) {
      Entry entry{cast<Expr>(node)};
      const auto add = [&](const auto&... operands) {
        ((entry.operands[entry.arity++] = places_.at(operands)), ...);
      };
      match(
          entry.node, [&](const Unary& n) { add(n.operand); },
          [&](const Binary& n) { add(n.lhs, n.rhs); },
          [&](const Select& n) { add(n.condition, n.if_true, n.if_false); }, [](const Expr&) {});
      places_.emplace(entry.node, entries_.size());
      entries_.push_back(std::move(entry));
    }
  }

  std::size_t size() const { return entries_.size(); }
  const Entry& operator[](std::size_t place) const { return entries_[place]; }

  std::optional<std::uint32_t> find(const Expr& node) const {
    const auto found = places_.find(node);
    return found != places_.end() ? std::optional{found->second} : std::nullopt;
  }

 private:
  std::vector<Entry> entries_;
  std::unordered_map<Expr, std::uint32_t> places_;
};

}  // namespace pleach::scalar::detail

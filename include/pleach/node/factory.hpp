#pragma once

#include <pleach/node/detail/loan.hpp>
#include <pleach/node/extern.hpp>
#include <pleach/node/identity.hpp>

namespace pleach {
namespace detail {

// Braces refuse to narrow a number, where the argument of a function would convert.
template <class Number>
struct Converting {
  Number number;
  template <class To>
  requires std::is_convertible_v<Number, To>
  constexpr operator To() const&& { return static_cast<To>(number); }
};

template <class Argument>
constexpr decltype(auto) converting(Argument&& argument) {
  if constexpr (std::is_arithmetic_v<std::remove_cvref_t<Argument>>) {
    return Converting<std::remove_cvref_t<Argument>>{argument};
  } else {
    return std::forward<Argument>(argument);
  }
}

// Members at the end may be left to their defaults.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wconversion"
template <class T, class... Arguments>
concept Braced = requires(Arguments&&... arguments) {
  T{std::forward<Arguments>(arguments)...};
};
template <class T, class... Arguments>
concept Fitting = Braced<T, Arguments...> ||
    Braced<T, decltype(detail::converting(std::declval<Arguments>()))...>;

// Numbers are wrapped only if need be: a member's constructor template would take the wrapper.
template <class T, class... Arguments>
requires std::is_aggregate_v<T> && Fitting<T, Arguments...>
auto construct(Arguments&&... arguments) -> T {
  if constexpr (Braced<T, Arguments...>) {
    return T{std::forward<Arguments>(arguments)...};
  } else {
    return T{detail::converting(std::forward<Arguments>(arguments))...};
  }
}
#pragma GCC diagnostic pop

template <class T, class... Arguments>
requires(!std::is_aggregate_v<T> && std::is_constructible_v<T, Arguments...>) T
    construct(Arguments&&... arguments) {
  return T(std::forward<Arguments>(arguments)...);
}

// With a member to spare, a default initialiser could read a handle before its loan begins.
template <class T, class... Lent>
concept Filling = Fitting<T, Lent...> && !Fitting<T, Lent..., AnyMember>;

// Asking this of an extern type would cost each file what it is meant to save.
template <class T, class... Arguments>
constexpr bool lends() {
  if constexpr (ExternNode<T>) {
    return false;
  } else if constexpr (std::is_aggregate_v<T> && is_node_type<T>()) {
    if constexpr (detail::become_children<T, Arguments...>(fields<T>)) {
      return Filling<T,
                     decltype(detail::lend(std::declval<Loan*&>(), std::declval<Arguments>()))...>;
    }
  }
  return false;
}

// Arguments that are members of a `T`, rather than a whole one.
template <class T, class... Arguments>
concept Piecewise = !std::is_same_v<List<T>, List<std::remove_cvref_t<Arguments>...>>;

}  // namespace detail

/// Makes nodes, and keeps one of each: within a factory, equal content means the same node. It is
/// safe from many threads at once. Handles may outlive it, and can then still be read.
class Factory {
 public:
  Factory() : store_{detail::Store::open(*this)} {}
  Factory(const Factory&) = delete;
  Factory& operator=(const Factory&) = delete;
  ~Factory() { store_->abandon(); }

  /// The one node with this content, ignored fields included. Costs a hash and a comparison of its
  /// own fields, however large the graph below. Throws `Error` for a child that is null or from
  /// another factory; after any exception the factory is as it was.
  template <class T>
  Ref<T> make(T value) {
    return intern<T>(value);
  }

  /// The same, from members in the order declared. Those left out at the end take their defaults.
  template <class T, class... Arguments>
  requires detail::Piecewise<T, Arguments...> Ref<T> make(Arguments&&... arguments) {
    constexpr bool fit = requires { detail::construct<T>(std::forward<Arguments>(arguments)...); };
    static_assert(!detail::is_ref<T>,
                  "pleach: make takes a node type, not a handle type; write make<Add>, whose "
                  "result converts to any Ref that lists Add");
    static_assert(fit || detail::is_ref<T>,
                  "pleach: the arguments of make<T> do not fit T's members, in the order "
                  "declared; if a child has the wrong type, add its type to the field's Ref, "
                  "or narrow it with pleach::cast");
    if constexpr (!fit) {
      return {};
    } else if constexpr (detail::lends<T, Arguments...>()) {
      std::array<detail::Loan, sizeof...(Arguments)> loans;
      detail::Loan* next = loans.data();
      T value = detail::construct<T>(detail::lend(next, std::forward<Arguments>(arguments))...);
      const detail::Lending lending{loans.data(), next};
      return intern<T>(value);
    } else {
      T value = detail::construct<T>(std::forward<Arguments>(arguments)...);
      return intern<T>(value);
    }
  }

  /// An identity unlike any other, in any factory, process or file.
  Identity fresh() {
    Identity identity;
    identity.bits_ = store_->fresh_bits();
    return identity;
  }

  /// Frees every node that no handle reaches, in time linear in `size()`. Threads that make nodes
  /// here wait for it to end; those that only read nodes and drop handles do not.
  void collect() { store_->collect(); }

  /// How many nodes it holds, counting those that `collect` would free.
  std::size_t size() const { return store_->size(); }

 private:
  template <class T>
  Ref<T> intern(T& value) {
    if constexpr (detail::ExternNode<T>) {
      const detail::NodeType& type = pleach_instantiate_node(PleachDetailNode<T>{});
      return Ref<T>{detail::Adopted{type.intern(*store_, __builtin_addressof(value))}};
    } else if constexpr (detail::is_node_type<T>()) {
      return Ref<T>{
          detail::Adopted{detail::Operations<T>::intern(*store_, __builtin_addressof(value))}};
    } else {
      static_cast<void>(sizeof(detail::RejectNode<T>));
      return {};
    }
  }

  detail::Store* store_;  // It outlives the factory for as long as handles do.
};

}  // namespace pleach

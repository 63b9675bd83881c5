// Handles to nodes, and casts between them.
#pragma once

#include <pleach/node/detail/store/store.hpp>
#include <pleach/reflect/text.hpp>

namespace pleach {

// libstdc++'s debug mode lays out containers differently, so code built with it must not link to
// code built without.
template <class... Ts>
class
#if defined(_GLIBCXX_DEBUG)
    [[gnu::abi_tag("debug")]]
#endif
    Ref;

namespace detail {

template <class T>
inline constexpr bool is_ref = false;
template <class... Ts>
inline constexpr bool is_ref<Ref<Ts...>> = true;

// The handle type for a node type or a handle type.
template <class T>
using Handle = std::conditional_t<is_ref<T>, T, Ref<T>>;

template <class T, class... Ts>
inline constexpr bool is_among = (__is_same(T, Ts) || ...);  // The trait costs more to compile.

template <class From, class To>
inline constexpr bool widens = false;
template <class... From, class... To>
inline constexpr bool widens<Ref<From...>, Ref<To...>> = sizeof...(To) == 0 ||
                                                         (sizeof...(From) != 0 &&
                                                          (is_among<From, To...> && ...));

// An argument of `make` that becomes a member without being counted: see loan.hpp.
struct Loan {
  Node* node;
  Node** borrower;
};
template <class R>
struct Lent {
  Loan* loan;
};

// A count that a new handle takes over.
struct Adopted {
  Node* node;
};

struct Access;

// What all handles have in common. It is alone in its namespace, which every call with a handle
// searches.
namespace untyped {
class AnyHandle {
 protected:
  friend Access;
  Node* node_ = nullptr;
};
}  // namespace untyped

// The library's way between handles and the nodes behind them.
struct Access {
  static Node* node(const untyped::AnyHandle& ref) noexcept { return ref.node_; }
  // Takes over a count that the caller holds.
  template <class R>
  static R adopt(Node* node) noexcept {
    return R{Adopted{node}};
  }
  template <class R>
  static R share(Node* node) noexcept {
    return R{Adopted{node != nullptr ? Store::retain(node) : nullptr}};
  }
  // Empties a handle, and leaves its count to the caller.
  static Node* leak(untyped::AnyHandle& ref) noexcept { return std::exchange(ref.node_, nullptr); }
};

template <class R = Ref<>>
R handle_of(const Node& node) noexcept {
  return Access::share<R>(const_cast<Node*>(&node));  // Only its count changes.
}

PLEACH_DETAIL_DECLARE [[noreturn]] void throw_null_handle();
PLEACH_DETAIL_DECLARE [[noreturn]] void throw_factory_ended(const Node& node);
PLEACH_DETAIL_DECLARE [[noreturn]] void throw_bad_cast(const Node* found,
                                                       const std::string& expected);

// "Num or Add"
PLEACH_DETAIL_DECLARE std::string name_types(std::initializer_list<const std::type_info*> types);

// The node of a handle that is one of a value's parts.
inline Node* node_in(AnyValue handle) { return Access::node(handle.as<untyped::AnyHandle>()); }

inline void print_node(Printer& out, const Node* node) {
  node != nullptr ? node->fields().print(out) : out.write("null");
}
inline void print_handle(Printer& out, AnyValue handle) { print_node(out, node_in(handle)); }

inline Node& node_of(const untyped::AnyHandle& ref) {
  Node* const node = Access::node(ref);
  if (node == nullptr) {
    throw_null_handle();
  }
  return *node;
}

}  // namespace detail

/// A counted handle, one pointer wide, to an immutable node of one of the types `Ts`; `Ref<>` takes
/// any node. The types may still be incomplete. All that reads a node throws `Error` on a null
/// handle. Handles to one node may be copied and dropped on many threads.
template <class... Ts>
class Ref : public detail::untyped::AnyHandle {
 public:
  ///@{
  /// A null handle.
  Ref() noexcept = default;
  Ref(std::nullptr_t) noexcept {}
  ///@}

  ///@{
  /// Shares the node of `other`, or takes it and leaves `other` null.
  Ref(const Ref& other) noexcept : AnyHandle{} {
    node_ = other ? detail::Store::retain(other.node_) : nullptr;
  }
  Ref(Ref&& other) noexcept { node_ = std::exchange(other.node_, nullptr); }
  ///@}

  /// Widens a handle whose types are all among `Ts`. To narrow one, use `as` or `cast`.
  template <class... Us>
  requires detail::widens<Ref<Us...>, Ref> Ref(Ref<Us...> other)
  noexcept { node_ = detail::Access::leak(other); }

  ///@{
  /// For the library's own use.
  template <class R>
  requires detail::widens<R, Ref> Ref(detail::Lent<R> lent)
  noexcept { lent.loan->borrower = &node_; }

  explicit Ref(detail::Adopted adopted) noexcept { node_ = adopted.node; }
  ///@}

  /// Lets go of its node, and takes that of `other`.
  Ref& operator=(Ref other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }

  ~Ref() {
    if (node_ != nullptr) {
      detail::Store::release(node_);
    }
  }

  /// Whether it holds a node.
  explicit operator bool() const noexcept { return node_ != nullptr; }

  /// The node's fields, for a handle of one type. They last as long as any handle reaches the node.
  const auto& operator*() const requires(sizeof...(Ts) == 1) {
    return detail::value_of<Ts...>(detail::node_of(*this));
  }
  /// A member of that value.
  const auto* operator->() const requires(sizeof...(Ts) == 1) { return std::addressof(**this); }
  // clang-format off
  Ref* operator->() const requires(sizeof...(Ts) != 1) = delete;  // Several types: use match, or narrow with as<T> or cast<T>.
  // clang-format on

  /// The factory that made the node. Throws `Error` if it has been destroyed.
  Factory& factory() const {
    Factory* const factory = detail::node_of(*this).kind->store->factory();
    if (factory == nullptr) {
      detail::throw_factory_ended(*node_);
    }
    return *factory;
  }

  /// The qualified name of the node's type, such as `calc::Add`. It lasts as long as the node.
  std::string_view type_name() const { return detail::node_of(*this).kind->name; }

  /// Whether both are the same node, in O(1). Within one factory, that is equality of content.
  template <class... Us>
  bool operator==(const Ref<Us...>& other) const noexcept {
    return node_ == detail::Access::node(other);
  }
  /// Whether it is null.
  bool operator==(std::nullptr_t) const noexcept { return node_ == nullptr; }
};

/// The hash of the node's type and content, in O(1), for Boost's containers. `std::hash` works too.
template <class... Ts>
std::size_t hash_value(const Ref<Ts...>& ref) noexcept {
  return ref ? static_cast<std::size_t>(detail::mix(0, detail::Access::node(ref)->hash)) : 0;
}

/// Writes `to_text(ref)`.
template <class... Ts>
std::ostream& operator<<(std::ostream& out, const Ref<Ts...>& ref) {
  return out << pleach::to_text(ref);
}

namespace detail {

template <class... Ts>
struct Known<Ref<Ts...>> : Made<Shape::handle> {};

template <class... Ts>
struct HandleTraits<Ref<Ts...>> {
  static std::uint64_t hash(const Ref<Ts...>& ref) { return ref ? Access::node(ref)->hash : 0; }

  static constexpr auto print = print_handle;

  static bool accepts([[maybe_unused]] const Node& node) {
    return sizeof...(Ts) == 0 || ((node.kind->id == type_id<Ts>()) || ...);
  }

  static std::string accepted() { return name_types({&typeid(Ts)...}); }
};

}  // namespace detail

/// Whether `ref` is a node of type `T`, or one that the handle type `T` takes. False for null.
template <class T, class... Ts>
bool is(const Ref<Ts...>& ref) {
  return ref && detail::HandleTraits<detail::Handle<T>>::accepts(*detail::Access::node(ref));
}

/// `ref` as a handle to `T` (or as the handle type `T`), or null if it is something else.
template <class T, class... Ts>
detail::Handle<T> as(const Ref<Ts...>& ref) {
  return detail::Access::share<detail::Handle<T>>(pleach::is<T>(ref) ? detail::Access::node(ref)
                                                                     : nullptr);
}

/// Like `as`, but throws `Error`, naming both types, where that gives null.
template <class T, class... Ts>
detail::Handle<T> cast(const Ref<Ts...>& ref) {
  if (!pleach::is<T>(ref)) {
    detail::throw_bad_cast(detail::Access::node(ref),
                           detail::HandleTraits<detail::Handle<T>>::accepted());
  }
  return detail::Access::share<detail::Handle<T>>(detail::Access::node(ref));
}

}  // namespace pleach

template <class... Ts>
struct std::hash<pleach::Ref<Ts...>> {
  std::size_t operator()(const pleach::Ref<Ts...>& ref) const noexcept { return hash_value(ref); }
};

/// Handles have no `<`, unless you give yours one.
template <class... Ts>
struct std::less<pleach::Ref<Ts...>> {
  bool operator()(const pleach::Ref<Ts...>& a, const pleach::Ref<Ts...>& b) const {
    constexpr bool ordered = requires(bool less) { less = a < b; };
    static_assert(ordered,
                  "pleach: handles have no order; use std::unordered_map, or give the map or set "
                  "pleach::ContentLess as its comparison");
    if constexpr (ordered) {
      return a < b;
    } else {
      return false;
    }
  }
};

#if !defined(PLEACH_COMPILED)
#include <pleach/node/detail/compiled/ref.hpp>
#include <pleach/node/detail/compiled/store.hpp>
#endif

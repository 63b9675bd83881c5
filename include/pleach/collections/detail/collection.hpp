// What `Seq` and `Map` have in common, and all that the layers above ask of a `Chunked` type.
#pragma once

#include <pleach/collections/detail/splice.hpp>

namespace pleach::detail {

// Its root is null only as it is default-constructed.
template <class Self, class T>
class Collection {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using iterator = chunks::Iterator<T>;
  using const_iterator = iterator;

  std::size_t size() const { return chunks::size_of<T>(root()); }
  bool empty() const { return size() == 0; }

  /// Iterators, and references to elements, last as long as any copy of the collection.
  iterator begin() const { return {root(), 0}; }
  iterator end() const { return {root(), size()}; }

  /// The factory that holds the elements. Throws `Error` if it has none, or that has ended.
  Factory& factory() const {
    if (!root_) {
      throw Error{
          "a default-constructed Seq or Map has no factory; write Seq<T>{nodes} or Map<K, "
          "V>{nodes}"};
    }
    if (root()->kind->store->factory() == nullptr) {
      throw Error{"the factory of this Seq or Map has ended, so it can only be read"};
    }
    return root_.factory();
  }

  /// Whether the elements are `Equal`; in O(1) within one factory. `Equal` itself takes
  /// collections, like handles, for the same only if they are of one factory.
  friend bool operator==(const Self& a, const Self& b) {
    const Node* const x = a.root();
    const Node* const y = b.root();
    const auto is_same = [](const T& u, const T& v) {
      return Erased<T>::has_same_content(std::addressof(u), std::addressof(v));
    };
    return x != nullptr && y != nullptr && (x->kind->store == y->kind->store || x->hash != y->hash)
               ? x == y
               : std::equal(a.begin(), a.end(), b.begin(), b.end(), is_same);
  }

  /// Writes `to_text(all)`.
  friend std::ostream& operator<<(std::ostream& out, const Self& all) {
    return out << pleach::to_text(all);
  }

  /// A hash of the content, in O(1).
  friend std::size_t hash_value(const Self& all) { return all.empty() ? 0 : hash_value(all.root_); }

  // The rest is not public.
  using IsChunked = void;

  static const Ref<>& root_of(const Collection& all) { return all.root_; }

  static const T& element_of(const Collection& all, std::size_t index) {
    return *iterator{all.root(), index};
  }

  static Self with_root(Ref<> root) {
    Self all;
    all.root_ = std::move(root);
    return all;
  }

  // A node must not keep what was default-constructed, since it would stand for any empty one.
  static void give_factory(const Collection& all, Factory& nodes) {
    if (!all.root_) {
      all.root_ = chunks::splice<T>(nodes, {}, {}, {});
    }
  }

  // Lets `visit` change each element in turn, for as long as it returns true.
  template <class Visit>
  static bool edit_each(Collection& all, Visit& visit) {
    std::vector<T> elements(all.begin(), all.end());
    const bool whole = detail::all_elements(visit, elements);
    if (!std::equal(elements.begin(), elements.end(), all.begin(), EqualPart{})) {
      all.assign(all.factory(), elements);
    }
    return whole;
  }

  static void require_one_factory(const Collection& a, const Collection& b, const char* action) {
    if (a.root_ && b.root_ && a.root()->kind->store != b.root()->kind->store) {
      throw Error{std::string{"cannot "} + action + " from another factory; make both in one"};
    }
  }

 protected:
  const Node* root() const { return Access::node(root_); }

  void assign(Factory& nodes, const std::vector<T>& elements) {
    if constexpr (std::is_same_v<T, bool>) {
      root_ = chunks::splice<T>(nodes, {},
                                std::vector<chunks::Flag>(elements.begin(), elements.end()), {});
    } else {
      root_ = chunks::splice<T>(nodes, {}, elements, {});
    }
  }

  // With `middle` in place of the elements from `from` up to `to`.
  Self replaced(std::size_t from, std::size_t to,
                std::initializer_list<chunks::Item<T>> middle) const {
    return with_root(chunks::splice<T>(factory(), {root(), from}, {middle.begin(), middle.size()},
                                       {root(), to}));
  }

 private:
  mutable Ref<> root_;
};

}  // namespace pleach::detail

// Compares the fields of two nodes of one type, and lists their outlines side by side as far as
// they agree. The path to a mismatch is put together on the way out, so agreement pays nothing for
// it.
#pragma once

#include <pleach/node/detail/derive/outline.hpp>
#include <pleach/node/detail/derive/places.hpp>
#include <pleach/reflect/equal.hpp>

namespace pleach::detail {

struct ItemPair {
  Op op;
  const void* a = nullptr;
  const void* b = nullptr;
};

// Where two nodes' fields first differ, and how.
struct Mismatch {
  std::string path, a, b;
};

// A value as structure sees it, in a few words.
template <class T>
std::string brief(const T& value) {
  Printer out{120};
  out.hides_ignored = true;
  detail::print(out, value);
  return std::move(out).finish();
}

struct Pairing {
  enum class Sees {
    structure,  // as in an outline
    names,      // a variable's own name too
    content,    // all fields as they are; an ignored handle is listed, and may be null
  };

  Stack<ItemPair>& items;
  Sees sees = Sees::structure;
  Mismatch* mismatch = nullptr;             // filled in, if given
  std::size_t stop_at = std::string::npos;  // the item to treat as a mismatch, to learn its path
  int order = 0;                            // after a mismatch, whether `a` sorts first

  template <bool IsNode, class T>
  bool record(const T& a, const T& b, Op op) {
    const auto mark = [&](Op scope) { items.push({scope}); };
    return for_each_entry<T>(mark, [&]<class F>(const F& field) {
      return this->entry<IsNode>(field, field.of(a), field.of(b), op) ||
             this->under_field(field.name);
    });
  }

 private:
  template <bool IsNode, class F, class T>
  bool entry(const F& field, const T& a, const T& b, Op op) {
    if constexpr (F::role == Role::compare_as) {
      if (sees != Sees::content) {
        const auto& seen_a = std::invoke(field.view, a);
        const auto& seen_b = std::invoke(field.view, b);
        return detail::equal_values(seen_a, seen_b) ||
               differ(detail::compare_values(seen_a, seen_b), a, b);
      }
    }
    const bool skipped = (F::role == Role::ignore && sees != Sees::content) ||
                         (F::role == Role::variable && IsNode && sees == Sees::structure);
    return skipped || value(a, b, op_under(F::role, op));
  }

  template <class T>
  bool value(const T& a, const T& b, Op op) {
    constexpr Shape shape = shape_of<T>;
    if constexpr (is_literal<T>) {
      if (detail::equal_values(a, b)) {
        return true;
      }
    }
    if constexpr (shape == Shape::handle) {
      return add({op, Access::node(a), Access::node(b)});
    } else if constexpr (std::is_same_v<T, Identity>) {
      return add({Op::identity, &a, &b});
    } else if constexpr (shape == Shape::record) {
      return record<false>(a, b, op);
    } else if constexpr (shape == Shape::optional) {
      if (!a || !b) {
        return (!a && !b) || differ(a ? 1 : -1, a, b);
      }
      const bool partial = (detail::holds_derived(a) || detail::holds_derived(b)) &&
                           std::addressof(*a) != std::addressof(*b);
      return value(*a, *b, op) && (!partial || differ_beyond_base());
    } else if constexpr (shape == Shape::variant) {
      bool same = a.index() == b.index() || differ_in_alternative(a, b);
      detail::with_held(a, [&](auto i, const auto& held) {
        same = same && this->value(held, *std::get_if<i()>(&b), op);
      });
      return same;
    } else if constexpr (shape == Shape::tuple) {
      bool same = true;
      detail::for_each_element(a, [&](auto i, const auto& part) {
        same = same && this->element(i(), part, std::get<i()>(b), op);
      });
      return same;
    } else if constexpr (shape == Shape::sequence) {
      return sequence(a, b, op);
    } else if constexpr (shape == Shape::map) {
      return map(a, b, op);
    } else {
      return differ(detail::compare_values(a, b), a, b);
    }
  }

  template <class T>
  bool element(std::size_t index, const T& a, const T& b, Op op) {
    return value(a, b, op) || under([&](std::string& path) { append_index(path, index); });
  }

  template <class T>
  bool sequence(const T& a, const T& b, Op op) {
    using Element = typename T::value_type;
    const std::size_t common = std::min(a.size(), b.size());
    for (std::size_t i = 0; i != common; ++i) {
      if (!element<Element>(i, a[i], b[i], op)) {
        return false;
      }
    }
    return a.size() == b.size() || differ_in_size(a.size(), b.size(), [&] {
             return detail::brief<Element>((a.size() > common ? a : b)[common]);
           });
  }

  template <class T>
  bool map(const T& a, const T& b, Op op) {
    const auto listed = [](const T& entries) {
      std::vector<const typename T::value_type*> list;
      detail::for_each_in_order(entries, [&](const auto& entry) { list.push_back(&entry); });
      return list;
    };
    const auto x = listed(a);
    const auto y = listed(b);
    const std::size_t common = std::min(x.size(), y.size());
    for (std::size_t i = 0; i != common; ++i) {
      if (!detail::equal_values(x[i]->first, y[i]->first)) {
        return differ(detail::compare_values(x[i]->first, y[i]->first), *x[i], *y[i]);
      }
      if (!value(x[i]->second, y[i]->second, op)) {
        return under([&](std::string& path) { Places::append_entry<T>(path, x[i]->first, i); });
      }
    }
    return x.size() == y.size() || differ_in_size(x.size(), y.size(), [&] {
             return detail::brief(*(x.size() > common ? x : y)[common]);
           });
  }

  bool add(ItemPair pair) {
    items.push(pair);
    return items.size() - 1 != stop_at;
  }

  // Each of these returns false, for its caller to return.
  template <class T>
  [[gnu::noinline]] bool differ(int sign, const T& a, const T& b) {
    order = sign;
    if (mismatch != nullptr) {
      *mismatch = {{}, detail::brief(a), detail::brief(b)};
    }
    return false;
  }

  bool differ_beyond_base() {
    order = 0;
    if (mismatch != nullptr) {
      *mismatch = {{},
                   "an object of a derived class",
                   "another, which its base's pleach::Leaf would need an equal to compare"};
    }
    return false;
  }

  // 1.0 may be a float on one side and a double on the other.
  template <class T>
  [[gnu::noinline]] bool differ_in_alternative(const T& a, const T& b) {
    differ(compare_by_less(a.index(), b.index()), a, b);
    if (mismatch != nullptr && mismatch->a == mismatch->b) {
      for (const auto& [side, text] : {std::pair{&a, &mismatch->a}, std::pair{&b, &mismatch->b}}) {
        detail::with_held(*side, [text = text](auto index, const auto& held) {
          *text +=
              " (alternative " + std::to_string(index()) + ", " + short_name(typeid(held)) + ")";
        });
      }
    }
    return false;
  }

  template <class Extra>
  [[gnu::noinline]] bool differ_in_size(std::size_t a, std::size_t b, Extra&& extra) {
    order = compare_by_less(a, b);
    if (mismatch != nullptr) {
      *mismatch = {{}, "size " + std::to_string(a), "size " + std::to_string(b)};
      (a > b ? mismatch->a : mismatch->b) += ", going on with " + extra();
    }
    return false;
  }

  bool under_field(std::string_view name) {
    return under([&](std::string& path) { path = name; });
  }

  template <class Step>
  [[gnu::noinline]] bool under(Step&& step) {
    if (mismatch != nullptr) {
      std::string path;
      step(path);
      append_steps(path, mismatch->path);
      mismatch->path = std::move(path);
    }
    return false;
  }
};

}  // namespace pleach::detail

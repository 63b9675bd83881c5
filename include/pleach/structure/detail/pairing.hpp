// Compares the fields of two nodes of one type, and lists their outlines side by side as far as
// they agree. The path to a mismatch is put together on the way out, so agreement pays nothing for
// it.
#pragma once

#include <pleach/node/detail/places.hpp>
#include <pleach/structure/detail/outline.hpp>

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
inline std::string brief(AnyValue value) {
  Printer out{120};
  out.hides_ignored = true;
  value.print(out);
  return std::move(out).finish();
}

template <class = void>
struct Pairing {
  enum class Sees {
    structure,  // as in an outline
    names,      // a variable's own name too
    content,    // all fields as they are; an ignored handle is listed, and may be null
  };

  std::vector<ItemPair>& items;
  Sees sees = Sees::structure;
  Mismatch* mismatch = nullptr;             // filled in, if given
  std::size_t stop_at = std::string::npos;  // the item to treat as a mismatch, to learn its path
  int order = 0;                            // after a mismatch, whether `a` sorts first

  // Whether their fields agree.
  bool operator()(const Node& a, const Node& b) {
    const bool skips_name = sees == Sees::structure;
    return (skips_name && is_bare_name(a)) ||
           fields(a.form(), a.value(), b.value(), Op::use, skips_name);
  }

 private:
  bool fields(const Form& record, const void* a, const void* b, Op op, bool skips_name) {
    Keep keep_a;
    Keep keep_b;
    for (const Form::Slot& field : record) {
      mark(items, Op::open, field.opens);
      if ((field.role != Role::ignore || sees == Sees::content) &&
          (field.role != Role::variable || !skips_name)) {
        const void* const x = field.in(a, keep_a);
        const void* const y = field.in(b, keep_b);
        const bool is_viewed = field.view != nullptr && sees != Sees::content;
        if (!(is_viewed ? views(field, x, y)
                        : values(*field.form, x, y, op_under(field.role, op)))) {
          return under(record, static_cast<std::size_t>(&field - record.slots), {field.form, x});
        }
      }
      mark(items, Op::close, field.closes);
    }
    return true;
  }

  [[gnu::always_inline]] bool values(const Form& form, const void* a, const void* b, Op op) {
    if (form.shape == Shape::handle) {
      return add({op, node_in({&form, a}), node_in({&form, b})});
    }
    return ((form.is_literal && form.equal(a, b)) || parts(form, a, b, op)) &&
           (form.derived_type == nullptr || are_whole(form, a, b));
  }

  [[gnu::noinline]] bool parts(const Form& form, const void* a, const void* b, Op op) {
    const PathStep step = form.rules().step;
    if (form.is_identity) {
      return add({Op::identity, a, b});
    }
    if (step == PathStep::name) {
      return fields(form, a, b, op, false);
    }
    if (step == PathStep::cannot) {
      return form.equal(a, b) || differ(form.compare(a, b), {&form, a}, {&form, b});
    }
    AnyParts x{{&form, a}};
    AnyParts y{{&form, b}};
    if (x.tag() != y.tag() && step == PathStep::nothing) {
      return differ_in_tag({&form, a}, {&form, b});
    }
    if (lists_handles(form) && x.tag() == y.tag() && x.tag() != 0 && mismatch == nullptr) {
      const AnyValue u = x[0];
      const AnyValue v = y[0];
      for (std::size_t i = 0; i != x.tag(); ++i) {
        push(items, {op, node_at(u, i), node_at(v, i)});
      }
      return true;
    }
    return elements(form, x, y, op) && (x.size() == y.size() || differ_in_size(x, y));
  }

  // As many as both have.
  bool elements(const Form& form, AnyParts& x, AnyParts& y, Op op) {
    const bool is_keyed = form.rules().step == PathStep::key;
    for (std::size_t i = 0, common = std::min(x.size(), y.size()); i != common; ++i) {
      const AnyValue u = x[i];
      const AnyValue v = y[i];
      if (is_keyed && !literals(key_in(u), key_in(v), u, v)) {
        return false;
      }
      const AnyValue held = is_keyed ? value_in(u) : u;
      if (!values(*held.form, held.address, (is_keyed ? value_in(v) : v).address, op)) {
        return under(form, i, u);
      }
    }
    return true;
  }

  [[gnu::noinline]] bool views(const Form::Slot& field, const void* a, const void* b) {
    Keep keep_a;
    Keep keep_b;
    return literals(field.view(a, keep_a), field.view(b, keep_b), {field.form, a}, {field.form, b});
  }

  bool literals(AnyValue a, AnyValue b, AnyValue shown_a, AnyValue shown_b) {
    return a.form->equal(a.address, b.address) ||
           differ(a.form->compare(a.address, b.address), shown_a, shown_b);
  }

  // What lies beyond a base is known to be the same only within one object.
  [[gnu::noinline]] bool are_whole(const Form& base, const void* a, const void* b) {
    if (a == b || (base.derived_type(a) == nullptr && base.derived_type(b) == nullptr)) {
      return true;
    }
    order = 0;
    if (mismatch != nullptr) {
      *mismatch = {{},
                   "an object of a derived class",
                   "another, which its base's pleach::Leaf would need an equal to compare"};
    }
    return false;
  }

  [[gnu::always_inline]] bool add(ItemPair pair) {
    push(items, pair);
    return items.size() - 1 != stop_at;
  }

  // Each of these returns false, for its caller to return.
  [[gnu::noinline]] bool differ(int sign, AnyValue a, AnyValue b) {
    order = sign;
    if (mismatch != nullptr) {
      *mismatch = {{}, brief(a), brief(b)};
    }
    return false;
  }

  // 1.0 may be a float on one side and a double on the other.
  [[gnu::noinline]] bool differ_in_tag(AnyValue a, AnyValue b) {
    const AnyParts x{a};
    const AnyParts y{b};
    differ(compare_by_less(x.tag(), y.tag()), a, b);
    const auto alternative = [](const AnyParts& held) {
      return held.size() == 0 ? std::string{}
                              : " (alternative " + std::to_string(held.tag()) + ", " +
                                    short_name(*held.slot(0).form->type) + ")";
    };
    if (mismatch != nullptr && mismatch->a == mismatch->b && a.form->rules().holds == Holds::one) {
      mismatch->a += alternative(x);
      mismatch->b += alternative(y);
    }
    return false;
  }

  [[gnu::noinline]] bool differ_in_size(AnyParts& a, AnyParts& b) {
    order = compare_by_less(a.size(), b.size());
    if (mismatch != nullptr) {
      *mismatch = {{}, "size " + std::to_string(a.size()), "size " + std::to_string(b.size())};
      (order > 0 ? mismatch->a : mismatch->b) +=
          ", going on with " + brief(order > 0 ? a[b.size()] : b[a.size()]);
    }
    return false;
  }

  [[gnu::noinline]] bool under(const Form& whole, std::size_t index, AnyValue part) const {
    if (mismatch != nullptr) {
      std::string path;
      append_step(path, whole, index, part);
      append_steps(path, mismatch->path);
      mismatch->path = std::move(path);
    }
    return false;
  }
};

}  // namespace pleach::detail

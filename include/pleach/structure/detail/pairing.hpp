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
    return parts(a.fields(), {&a.form(), b.value()}, Op::use, sees == Sees::structure);
  }

 private:
  bool parts(AnyValue a, AnyValue b, Op op, bool skips_name = false) {
    const Form& form = *a.form;
    AnyParts x{a};
    AnyParts y{b};
    if (x.tag() != y.tag() && form.rules().step == PathStep::nothing) {
      return differ_in_tag(a, b);
    }
    const auto mark = [&](Op scope) { items.push_back({scope}); };
    const auto pair = [&](std::size_t index, const Form::Slot& slot) {
      if ((slot.role == Role::ignore && sees != Sees::content) ||
          (slot.role == Role::variable && skips_name)) {
        return true;
      }
      const AnyValue u = x[index];
      const AnyValue v = y[index];
      if (form.shape == Shape::map) {
        return literals(key_in(u), key_in(v), u, v) &&
               (values(value_in(u), value_in(v), op) || under(form, index, u));
      }
      const bool is_viewed = slot.view != nullptr && sees != Sees::content;
      return (is_viewed ? views(slot, u, v) : values(u, v, op_under(slot.role, op))) ||
             under(form, index, u);
    };
    return for_each_entry(x, std::min(x.size(), y.size()), mark, pair) &&
           (x.size() == y.size() || differ_in_size(x, y));
  }

  bool values(AnyValue a, AnyValue b, Op op) {
    const Form& form = *a.form;
    if (form.shape == Shape::handle) {
      return add({op, node_in(a), node_in(b)});
    }
    if (form.is_identity) {
      return add({Op::identity, a.address, b.address});
    }
    const bool same =
        form.rules().step == PathStep::cannot
            ? literals(a, b, a, b)
            : (form.is_literal && form.equal(a.address, b.address)) || parts(a, b, op);
    const auto derived = form.derived_type;
    return same && (derived == nullptr || a.address == b.address ||
                    (derived(a.address) == nullptr && derived(b.address) == nullptr) ||
                    differ_beyond_base());
  }

  bool views(const Form::Slot& slot, AnyValue a, AnyValue b) {
    Keep keep_a;
    Keep keep_b;
    return literals(slot.view(a.address, keep_a), slot.view(b.address, keep_b), a, b);
  }

  bool literals(AnyValue a, AnyValue b, AnyValue shown_a, AnyValue shown_b) {
    return a.form->equal(a.address, b.address) ||
           differ(a.form->compare(a.address, b.address), shown_a, shown_b);
  }

  bool add(ItemPair pair) {
    items.push_back(pair);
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

  [[gnu::noinline]] bool differ_beyond_base() {
    order = 0;
    if (mismatch != nullptr) {
      *mismatch = {{},
                   "an object of a derived class",
                   "another, which its base's pleach::Leaf would need an equal to compare"};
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

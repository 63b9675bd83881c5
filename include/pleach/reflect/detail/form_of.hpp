// Makes the `Form` of a type, and of all that it is made of.
#pragma once

#include <pleach/reflect/detail/form.hpp>
#include <pleach/reflect/detail/order.hpp>
#include <pleach/reflect/detail/print.hpp>

namespace pleach::detail {

// `Use::complete<T>(form)` adds what some use needs beyond the parts and the text, and
// `Use::complete<T, I>(slot)` the same for a field. It is no constant, so a type may hold itself.
template <class T, class Use>
struct FormOf {
  static const Form form;
};

struct ForText {
  template <class T, std::size_t... I, class FormOrSlot>
  static constexpr void complete(FormOrSlot&) {}
};

template <class Part>
const void* kept(Part&& part, [[maybe_unused]] Keep& keep) {
  if constexpr (std::is_lvalue_reference_v<Part>) {
    return const_cast<const void*>(static_cast<const volatile void*>(std::addressof(part)));
  } else if constexpr (std::is_trivial_v<Part> && sizeof(Part) <= sizeof keep.small &&
                       alignof(Part) <= alignof(std::max_align_t)) {
    return new (&keep.small) std::remove_cv_t<Part>(std::forward<Part>(part));
  } else {
    keep.large = std::make_shared<std::remove_cv_t<Part>>(std::forward<Part>(part));
    return keep.large.get();
  }
}

template <class T, std::size_t I>
const void* get_part(const void* whole, std::size_t, Keep& keep) {
  return detail::kept(detail::part_at<I>(*static_cast<const T*>(whole)), keep);
}

template <class T>
const void* get_element(const void* whole, std::size_t index, [[maybe_unused]] Keep& keep) {
  using Element = typename T::value_type;
  const T& container = *static_cast<const T*>(whole);
  if constexpr (Chunked<T>) {
    return std::addressof(T::element_of(container, index));
  } else if constexpr (shape_of<T> != Shape::sequence) {
    using Listing = std::vector<const void*>;
    if (keep.large == nullptr) {
      Listing listing;
      listing.reserve(container.size());
      detail::for_each_in_order(
          container, [&](const Element& each) { listing.push_back(std::addressof(each)); });
      keep.large = std::make_shared<Listing>(std::move(listing));
    }
    return (*static_cast<const Listing*>(keep.large.get()))[index];
  } else if constexpr (std::is_same_v<Element, bool>) {
    return detail::kept(static_cast<bool>(container[index]), keep);  // A vector holds only bits.
  } else {
    return container.data() + index;
  }
}

template <class T>
std::size_t get_tag(const void* value) {
  return detail::tag_of(*static_cast<const T*>(value));
}

template <class T>
void print_whole(Printer& out, AnyValue value) {
  detail::print_plain(out, *static_cast<const T*>(value.address));
}

// A field that is neither computed nor in a virtual base.
template <class T, std::size_t I, class Part>
concept IsMember = (shape_of<T> == Shape::record) &&
                   std::is_convertible_v<decltype(field_at<T, I>.member), const Part T::*>;
template <class T, std::size_t I, class Part>
inline constexpr const Part T::*member_at = field_at<T, I>.member;

template <class T, class Use, std::size_t I>
constexpr Form::Slot make_slot() {
  if constexpr (Container<T>) {
    return {&FormOf<std::remove_cv_t<typename T::value_type>, Use>::form, get_element<T>};
  } else {
    using Part = std::remove_cvref_t<decltype(detail::part_at<I>(std::declval<const T&>()))>;
    Form::Slot slot{&FormOf<Part, Use>::form};
    if constexpr (IsMember<T, I, Part>) {
      slot.member = &member_at<T, I, Part>;
    } else {
      slot.get = get_part<T, I>;
    }
    if constexpr (shape_of<T> == Shape::record) {
      slot.name = field_at<T, I>.name;
      slot.role = field_at<T, I>.role;
      Use::template complete<T, I>(slot);
    }
    return slot;
  }
}

template <class T, class Use, std::size_t... I>
inline constexpr Form::Slot slots_of[] = {make_slot<T, Use, I>()...};  // NOLINT(*-avoid-c-arrays)

template <class T, class Use, std::size_t... I>
constexpr Form make_form(std::index_sequence<I...>) {
  Form form{shape_of<T>, &typeid(T), nullptr};
  if constexpr (shape_of<T> == Shape::handle) {
    form.print = HandleTraits<T>::print;
  } else if constexpr (holds_of<T> == Holds::nothing) {
    form.print = print_whole<T>;
  } else {
    form.print = print_parts;
  }
  if constexpr (Tagged<T>) {
    form.tag = get_tag<T>;
  }
  if constexpr (sizeof...(I) != 0) {
    form.slots = slots_of<T, Use, I...>;
    form.slot_count = sizeof...(I);
  }
  Use::template complete<T>(form);
  return form;
}

template <class T, class Use>
constinit const Form FormOf<T, Use>::form = detail::make_form<T, Use>(PartIndices<T>{});

// Takes any type.
template <class T>
void print(Printer& out, const T& value) {
  if constexpr (shape_of<T> == Shape::handle) {
    HandleTraits<T>::print(out, {nullptr, &value});
  } else if constexpr (holds_of<T> == Holds::nothing) {
    detail::print_plain(out, value);
  } else {
    print_parts(out, {&FormOf<T, ForText>::form, std::addressof(value)});
  }
}

}  // namespace pleach::detail

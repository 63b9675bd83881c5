// Completes the forms of the types that nodes hold.
#pragma once

#include <pleach/node/detail/derive/traits.hpp>
#include <pleach/node/detail/steps.hpp>
#include <pleach/reflect/equal.hpp>
#include <pleach/reflect/hash.hpp>

#include <functional>

namespace pleach::detail {

// The operations on a `T`, given its address.
template <class T>
struct Erased {
  static std::uint64_t hash(std::uint64_t state, const void* value) {
    return detail::hash_into(state, *static_cast<const T*>(value));
  }
  static bool equal(const void* a, const void* b) {
    return detail::equal_values(*static_cast<const T*>(a), *static_cast<const T*>(b));
  }
  // As `equal`, but a collection of plain values may be from another factory, or from none.
  static bool has_same_content(const void* a, const void* b) {
    if constexpr (holds_collection<T> && !holds_handle<T>) {
      return equal(a, b) || compare(a, b) == 0;
    } else {
      return equal(a, b);
    }
  }
  static int compare(const void* a, const void* b) {
    return detail::compare_values(*static_cast<const T*>(a), *static_cast<const T*>(b));
  }
  static std::string given_name() { return std::string{pleach_name(std::type_identity<T>{})}; }

  static const std::type_info* derived_type(const void* value) {
    return detail::derived_type(*static_cast<const T*>(value));
  }

  static std::pair<std::string, std::string_view> leaf_bytes(const void* value) {
    auto bytes = LeafBytes<T>::to_bytes(*static_cast<const T*>(value));
    if constexpr (std::is_convertible_v<decltype(bytes), std::string_view>) {
      return {std::string{std::move(bytes)}, {}};
    } else {
      return bytes;
    }
  }

  static void append_key(std::string& path, const void* key) {
    if constexpr (std::is_integral_v<T>) {
      append_index(path, +*static_cast<const T*>(key));
    } else {
      detail::append_key(path, *static_cast<const T*>(key));
    }
  }
};

// An entry of a map goes by its key where that is a unique string or integer, else by position.
template <class Map>
concept KeysAreSteps = (shape_of<Map> == Shape::map) &&
                       requires(const Map& map, const typename Map::key_type& key) {
  map.at(key);
  requires std::is_integral_v<typename Map::key_type> ||
      std::is_same_v<typename Map::key_type, std::string>;
};

// Whether each name in a file can mean only one thing.
template <class T, std::size_t... I>
constexpr bool changes_fit(std::index_sequence<I...>) {
  for (const Change& change : changes_of<T>) {
    const bool is_listed = ((field_at<T, I>.name == change.field) || ...);
    const bool is_reused = ((field_at<T, I>.name == change.old_name) || ...);
    const Change* const first = find_change(changes_of<T>, change.old_name);
    if (is_listed == change.field.empty() || is_reused ||
        (!change.old_name.empty() && first->field != change.field)) {
      return false;
    }
  }
  return true;
}

struct ForNodes {
  template <class T>
  static constexpr void complete(Form& form) {
    form.size = sizeof(T);
    form.roles = census<T>;
    form.is_trivial = std::is_trivially_copyable_v<T>;
    form.is_block = Block<T>;
    form.is_identity = std::is_same_v<T, Identity>;
    form.has_leaf_traits = HasLeafTraits<T>;
    form.holds_handle = holds_handle<T>;
    form.is_literal = is_literal<T>;
    if constexpr (!holds_handle<T>) {
      form.hash = Erased<T>::hash;
      form.equal = Erased<T>::equal;
      form.compare = Erased<T>::compare;
    }
    if constexpr (holds_collection<T> && !holds_handle<T>) {
      form.equal = Erased<T>::has_same_content;
    }
    if constexpr (Chunked<T>) {
      form.is_chunked = true;
      form.is_divisible = Divisible<T>;
      form.is_block = Octets<std::vector<typename T::value_type>>;
    }
    if constexpr (requires { typename T::IsPleachChunk; }) {
      form.is_chunk = true;
      form.print = [](Printer& out, AnyValue) { out.write("[...]"); };
    }
    if constexpr (MayBeDerived<T>) {
      form.derived_type = Erased<T>::derived_type;
    }
    if constexpr (shape_of<T> == Shape::integer) {
      form.is_signed = is_stored_signed<T>;
      form.is_enum = std::is_enum_v<T>;
      if constexpr (NamedEnum<T>) {
        form.enumerators = enumerators_of<T>;
      }
    } else if constexpr (shape_of<T> == Shape::floating) {
      form.size = value_size<T>;
      form.digits = std::numeric_limits<T>::digits;
    } else if constexpr (KeysAreSteps<T>) {
      form.append_key = Erased<typename T::key_type>::append_key;
    } else if constexpr (shape_of<T> == Shape::leaf) {
      if constexpr (LeafWithBytes<T>) {
        form.leaf_bytes = Erased<T>::leaf_bytes;
      }
    } else if constexpr (shape_of<T> == Shape::record) {
      if constexpr (requires { pleach_name(std::type_identity<T>{}); }) {
        form.given_name = Erased<T>::given_name;
      }
      if constexpr (finds_changes<T, 1>) {
        static_assert(detail::changes_fit<T>(PartIndices<T>{}),
                      "pleach: PLEACH_ADDED and PLEACH_RENAMED take a field that is listed, and "
                      "PLEACH_RENAMED and PLEACH_REMOVED an old name that no field has now and no "
                      "other change gives");
        form.changes = changes_of<T>;
      }
    }
  }

  template <class T, std::size_t I>
  static constexpr void complete(Form::Slot& slot) {
    constexpr std::size_t bind = first_ungrouped_bind<T>;
    slot.opens = field_at<T, I>.opens + (I == bind ? 1 : 0);
    slot.closes = field_at<T, I>.closes + (I + 1 == field_count<T> && bind <= I ? 1 : 0);
    if constexpr (field_at<T, I>.role == Role::compare_as) {
      slot.view = view<T, I>;
    }
  }

 private:
  template <class T, std::size_t I>
  static AnyValue view(const void* field, Keep& keep) {
    using Field = FieldType<T, decltype(field_at<T, I>)>;
    using Seen = std::invoke_result_t<const decltype(field_at<T, I>.view)&, const Field&>;
    return {
        &FormOf<std::remove_cvref_t<Seen>, ForNodes>::form,
        detail::kept(std::invoke(field_at<T, I>.view, *static_cast<const Field*>(field)), keep)};
  }
};

}  // namespace pleach::detail

// Turns a node's fields into bytes that are the same on any machine, and describes their layout. It
// lives here because a node's table of functions is made with the node; docs/formats.md is the
// specification.
#pragma once

#include <pleach/node/detail/derive/outline.hpp>
#include <pleach/node/path.hpp>

namespace pleach::detail {

[[noreturn]] inline void throw_no_bytes(const std::type_info& leaf) {
  throw Error{"a " + qualified_name(leaf) +
              " has no bytes; give its pleach::Leaf a to_bytes and a from_bytes"};
}

// The value of an integer, enum or character. Whether `char` is signed varies, so it is a byte.
template <class T>
constexpr auto stored_integer(T value) {
  using Plain =
      std::conditional_t<std::is_same_v<Underlying<T>, char>, unsigned char, Underlying<T>>;
  return +static_cast<Plain>(value);
}

// What holds the bits of a stored `T`.
template <class T>
using Magnitude = std::conditional_t<(sizeof(T) > 8), WidestUnsigned, std::uint64_t>;

// A sequence whose memory is its encoding.
template <class T>
concept StoredBlock = Octets<T> ||(Block<T>&& std::endian::native == std::endian::little);

// Values that hold themselves are read and written by recursion, which this bounds.
inline constexpr int deepest_value = 1000;

class Encoder {
 public:
  std::string bytes;
  // For saving: every field is written, and a handle as the number that this gives.
  std::function<std::uint64_t(const Node*)> number_of;
  // For a digest, in its place: only what an outline hashes is written, and the rest is listed
  // here.
  Stack<Item>* items = nullptr;

  // A digest leaves a node's large runs of memory where they are: each belongs at `bytes[at]`.
  struct Borrowed {
    std::size_t at;
    std::string_view memory;
  };
  Stack<Borrowed> borrowed;

  template <class Unsigned = std::uint64_t>
  void count(std::type_identity_t<Unsigned> value) {
    for (; value > 0x7f; value >>= 7U) {
      bytes += static_cast<char>(value | 0x80U);
    }
    bytes += static_cast<char>(value);
  }

  void text(std::string_view value) {
    count(value.size());
    bytes += value;
  }

  // With `only_name`, just a variable's name.
  template <class T>
  void node(const T& value, bool only_name) {
    if (only_name) {
      with_name_field<T>([&](const auto& field) { this->exactly(field.of(value)); });
    } else {
      record<true>(value, Op::use);
    }
  }

 private:
  template <bool IsNode, class T>
  void record(const T& value, Op op) {
    if (++depth_ > deepest_value) {
      throw LimitError{"a " + short_name(typeid(T)) +
                       " nests more than 1000 deep within one node; make it a node type"};
    }
    for_each_entry<T>([&](Op mark) { items != nullptr ? items->push({mark}) : void(); },
                      [&]<class F>(const F& field) {
                        if constexpr (F::role == Role::compare_as) {
                          items != nullptr ? this->exactly(std::invoke(field.view, field.of(value)))
                                           : this->write(field.of(value), op);
                        } else if (items == nullptr || (F::role != Role::ignore &&
                                                        !(IsNode && F::role == Role::variable))) {
                          this->write(field.of(value), op_under(F::role, op));
                        }
                        return true;
                      });
    --depth_;
  }

  template <class T>
  void exactly(const T& value) {
    Stack<Item>* const outer = std::exchange(items, nullptr);
    write(value, Op::use);
    items = outer;
  }

  template <class T>
  void write(const T& value, Op op) {
    constexpr Shape shape = shape_of<T>;
    if constexpr (shape == Shape::integer) {
      integer(detail::stored_integer(value));
    } else if constexpr (shape == Shape::floating) {
      little_endian(detail::value_bytes(value));
    } else if constexpr (shape == Shape::complex) {
      write(std::pair{value.real(), value.imag()}, op);
    } else if constexpr (shape == Shape::string) {
      count(value.size());
      memory(value);
    } else if constexpr (shape == Shape::handle) {
      items != nullptr ? items->push({op, Access::node(value)})
                       : count(number_of(Access::node(value)));
    } else if constexpr (shape == Shape::record) {
      record<false>(value, op);
    } else if constexpr (shape == Shape::optional || shape == Shape::variant ||
                         shape == Shape::tuple) {
      if constexpr (shape == Shape::optional) {
        detail::require_whole(value, "saved or digested");
        count(value ? 1 : 0);
      } else if constexpr (shape == Shape::variant) {
        count(value.index());
      }
      detail::for_each_part(value, [&](const auto& part, Role) { this->write(part, op); });
    } else if constexpr (shape == Shape::sequence || shape == Shape::set || shape == Shape::map) {
      container(value, op);
    } else {
      leaf(value);
    }
  }

  template <class T>
  void container(const T& value, Op op) {
    count(value.size());
    // An element with no bytes of its own gets one, so that no count can exceed what follows it.
    const auto padded = [&](const auto& write_element) {
      const std::size_t before = bytes.size();
      write_element();
      bytes.append(bytes.size() == before && items == nullptr ? 1 : 0, '\0');
    };
    if constexpr (StoredBlock<T>) {
      memory(detail::block_bytes(value));
    } else if constexpr (shape_of<T> == Shape::sequence) {
      for (const typename T::value_type& element : value) {
        padded([&] { write(element, op); });
      }
    } else {
      detail::for_each_in_order(value, [&](const auto& element) {
        padded([&] {
          this->exactly(key_of<T>(element));
          if constexpr (shape_of<T> == Shape::map) {
            this->write(element.second, op);
          }
        });
      });
    }
  }

  template <class T>
  void leaf(const T& value) {
    if constexpr (LeafWithBytes<T>) {
      leaf_bytes(LeafBytes<T>::to_bytes(value));
    } else if constexpr (std::is_same_v<T, Identity>) {
      if (items != nullptr) {
        return items->push({Op::identity, &value});
      }
      for (const std::uint64_t& word : std::bit_cast<Bits128>(value)) {
        little_endian({reinterpret_cast<const char*>(&word), sizeof word});
      }
    } else if constexpr (std::is_same_v<T, Path>) {
      text(value.text());
    } else if constexpr (!std::is_same_v<T, std::monostate>) {
      throw_no_bytes(typeid(T));
    }
  }

  void leaf_bytes(std::string_view whole) { text(whole); }
  void leaf_bytes(const std::pair<std::string, std::string_view>& parts) {
    count(parts.first.size() + parts.second.size());
    bytes += parts.first;
    memory(parts.second);
  }

  // What is written `exactly` may be a temporary, and so is always copied.
  void memory(std::string_view run) {
    if (items != nullptr && run.size() > 1024) {
      borrowed.push({bytes.size(), run});
    } else {
      bytes += run;
    }
  }

  // The sign goes in the lowest bit, so a value has one encoding whatever its type.
  template <class T>
  void integer(T value) {
    const bool negative = detail::is_negative(value);
    const auto magnitude = static_cast<Magnitude<T>>(negative ? ~value : value);
    const Magnitude<T> rest = magnitude >> 6U;
    bytes += static_cast<char>((rest != 0 ? 0x80U : 0U) | (magnitude & 63U) << 1U |
                               (negative ? 1U : 0U));
    if (rest != 0) {
      count<Magnitude<T>>(rest);
    }
  }

  void little_endian(std::string_view number) {
    copy_little_endian(number, std::back_inserter(bytes));
  }

  int depth_ = 0;
};

}  // namespace pleach::detail

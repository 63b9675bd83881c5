// Reads back what src/persist/encoder.cpp writes. It trusts nothing: each read is checked
// against the end, and each count against the bytes that are left.
//
// It also reads *drafts*, which are never stored: text and the files of older types are turned into
// them, a node at a time, by loops over forms. In a draft, a struct is any of its fields, each
// after its index, and then the count of its fields; a handle is its node's position, from 1.
#pragma once

#include <pleach/node/factory.hpp>
#include <pleach/node/path.hpp>

namespace pleach::detail {

[[noreturn]] inline void throw_no_bytes(const std::type_info& leaf) {
  throw Error{"a " + qualified_name(leaf) +
              " has no bytes; give its pleach::Leaf a to_bytes and a from_bytes"};
}

// What holds the bits of a stored `T`.
template <class T>
using Magnitude = std::conditional_t<(sizeof(T) > 8), WidestUnsigned, std::uint64_t>;

// A sequence whose memory is its encoding.
template <class T>
concept StoredBlock = Octets<T> ||(Block<T>&& std::endian::native == std::endian::little);

// Values that hold themselves are read and written by recursion, which this bounds.
inline constexpr int deepest_value = 1000;

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_{bytes} {}

  std::vector<Ref<>> nodes;     // those read so far
  std::string_view field_name;  // of the node being read, for errors
  Factory* factory = nullptr;   // for collections

  [[noreturn]] static void refuse(const std::string& why) { throw Error{why}; }

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }

  // Goes on with other bytes, and keeps the nodes.
  void turn_to(std::string_view bytes, bool is_draft) {
    rest_ = bytes;
    is_draft_ = is_draft;
  }

  template <class Unsigned = std::uint64_t>
  Unsigned number() {
    if (!rest_.empty() && (rest_[0] & 0x80) == 0) {
      const auto only = static_cast<unsigned char>(rest_[0]);
      rest_.remove_prefix(1);
      return only;
    }
    constexpr unsigned bits = 8 * sizeof(Unsigned);
    Unsigned value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const Unsigned next = byte();
      if (bits - shift < 8 && next >> (bits - shift) != 0) {
        refuse("a number has more than " + std::to_string(bits) + " bits");
      }
      value |= (next & 0x7fU) << shift;
      if (next < 0x80) {
        return value;
      }
    }
  }

  // Of things that each take at least `size` bytes.
  std::size_t count(std::size_t size = 1) {
    const std::uint64_t claimed = number();
    if (claimed > rest_.size() / size) {
      refuse("a length of " + std::to_string(claimed) + " is more than the bytes that are left");
    }
    return static_cast<std::size_t>(claimed);
  }

  std::size_t choice(std::size_t options) {
    const std::uint64_t chosen = number();
    if (chosen >= options) {
      refuse("choice " + std::to_string(chosen) + " is not among the " + std::to_string(options) +
             " that there are");
    }
    return static_cast<std::size_t>(chosen);
  }

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) {
      refuse("it ends in the middle of a value");
    }
    return std::exchange(rest_, rest_.substr(size)).substr(0, size);
  }

  std::string_view text() { return take(count()); }

  template <class T>
  T read() {
    constexpr Shape shape = shape_of<T>;
    if constexpr (shape == Shape::integer) {
      return integer<T>();
    } else if constexpr (shape == Shape::floating) {
      T value{};
      little_endian(&value, detail::value_bytes(value).size());
      return value;
    } else if constexpr (shape == Shape::complex) {
      return T{read<typename T::value_type>(), read<typename T::value_type>()};
    } else if constexpr (shape == Shape::string) {
      return T{text()};
    } else if constexpr (shape == Shape::handle) {
      return handle<T>();
    } else if constexpr (shape == Shape::record) {
      return record<T>();
    } else if constexpr (shape == Shape::optional || shape == Shape::variant ||
                         shape == Shape::tuple) {
      return compound<T>(find_parts<T>());
    } else if constexpr (Chunked<T>) {
      return T{*factory, sequence<std::vector<typename T::value_type>>()};
    } else if constexpr (shape == Shape::sequence) {
      return sequence<T>();
    } else if constexpr (shape == Shape::set || shape == Shape::map) {
      return keyed<T>();
    } else if constexpr (LeafWithBytes<T>) {
      return LeafBytes<T>::from_bytes(text());
    } else if constexpr (std::is_same_v<T, Identity>) {
      Bits128 words{};
      for (std::uint64_t& word : words) {
        little_endian(&word, sizeof word);
      }
      return std::bit_cast<Identity>(words);
    } else if constexpr (std::is_same_v<T, std::monostate>) {
      return {};
    } else {
      throw_no_bytes(typeid(T));
    }
  }

 private:
  std::uint8_t byte() { return static_cast<std::uint8_t>(take(1)[0]); }

  void little_endian(void* to, std::size_t size) {
    copy_little_endian(take(size), static_cast<char*>(to));
  }

  template <class T>
  T integer() {
    if constexpr (NamedEnum<T>) {
      if (const std::string_view name = text(); !name.empty()) {
        const Enumerator* const found = find_enumerator(enumerators_of<T>, name);
        if (found == nullptr) {
          refuse(short_name(typeid(T)) + " has no enumerator " + to_text(std::string{name}) +
                 "; keep that name in its PLEACH_ENUM, as another for a value that remains");
        }
        return static_cast<T>(static_cast<Underlying<T>>(found->bits));
      }
    }
    using Bits = Magnitude<T>;
    const unsigned first = byte();
    const Bits rest = first >= 0x80 ? number<Bits>() : 0;
    const Bits magnitude = rest << 6U | (first >> 1U & 63U);
    const bool negative = (first & 1U) != 0;
    const Bits bits = negative ? ~magnitude : magnitude;
    const auto value = static_cast<Underlying<T>>(bits);
    const auto kept = detail::stored_integer(value);
    if (magnitude >> 6U != rest || static_cast<Bits>(kept) != bits ||
        detail::is_negative(kept) != negative) {
      refuse("an integer does not fit in " + short_name(typeid(value)));
    }
    return static_cast<T>(value);
  }

  // A node of a type that is not known has been left null.
  [[noreturn]] static void refuse_node(const std::string& accepted, const Ref<>& node) {
    refuse(node ? "it takes " + accepted + ", not " + std::string{node.type_name()}
                : "it has an unknown node type; add that to the types of load<Root, Extra...>");
  }

  template <class R>
  R handle() {
    const std::size_t place = choice(nodes.size() + 1);
    if (place == 0) {
      return {};
    }
    const Ref<>& node = nodes[is_draft_ ? place - 1 : nodes.size() - place];
    if (!pleach::is<R>(node)) {
      refuse_node(HandleTraits<R>::accepted(), node);
    }
    return Access::share<R>(Access::node(node));
  }

  template <class T>
  T record() {
    constexpr bool fillable = std::is_default_constructible_v<T> && std::is_move_assignable_v<T>;
    static_assert(fillable,
                  "pleach: load fills in a default-constructed struct; give each member a default "
                  "constructor or a default value, and no const");
    if (++depth_ > deepest_value) {
      refuse("a value nests more than 1000 deep");
    }
    if constexpr (fillable) {
      T value{};
      constexpr std::size_t end = field_count<T>;
      for (std::size_t i = next_field(0, end); i != end; i = next_field(i + 1, end)) {
        this->fill(value, i, PartIndices<T>{});
      }
      --depth_;
      return value;
    } else {
      std::terminate();
    }
  }

  std::size_t next_field(std::size_t in_order, std::size_t end) {
    return is_draft_ ? choice(end + 1) : in_order;
  }

  template <class T, std::size_t... I>
  void fill([[maybe_unused]] T& record, [[maybe_unused]] std::size_t index,
            std::index_sequence<I...>) {
    [[maybe_unused]] const auto read_field = [&]<class F>(const F& field) {
      const std::string_view outer =
          std::exchange(field_name, depth_ == 1 ? field.name : field_name);
      field.of(record) = this->read<FieldType<T, F>>();
      field_name = outer;
    };
    ((index == I ? read_field(field_at<T, I>) : void()), ...);
  }

  template <class T, class... Parts>
  T compound(List<Parts...>) {
    if constexpr (shape_of<T> == Shape::tuple) {
      return T{read<Parts>()...};
    } else if constexpr (shape_of<T> == Shape::variant) {
      return [&]<std::size_t... I>(std::index_sequence<I...>) {
        const std::array<T (Decoder::*)(), sizeof...(I)> readers{
            &Decoder::alternative<T, I, Parts>...};
        return (this->*readers[this->choice(readers.size())])();
      }
      (std::index_sequence_for<Parts...>{});
    } else if constexpr (requires { typename T::element_type; }) {
      return choice(2) == 0 ? T{} : T{std::make_shared<Parts...>(read<Parts...>())};
    } else {
      return choice(2) == 0 ? T{} : T{std::in_place, read<Parts...>()};
    }
  }

  template <class T, std::size_t I, class Part>
  T alternative() {
    return T{std::in_place_index<I>, read<Part>()};
  }

  template <class T>
  T element() {
    const std::size_t before = rest_.size();
    T value = read<T>();
    take(rest_.size() == before ? 1 : 0);
    return value;
  }

  // A vector grows as its elements are read, since one in memory may be far larger than its bytes.
  template <class T>
  T sequence() {
    using Element = typename T::value_type;
    const std::size_t size = count(StoredBlock<T> ? sizeof(Element) : 1);
    T value{};
    constexpr bool is_array = !requires { value.reserve(size); };
    if (is_array && size != value.size()) {
      refuse("an array of " + std::to_string(value.size()) + " was saved with " +
             std::to_string(size) + " elements");
    }
    if constexpr (StoredBlock<T>) {
      if constexpr (!is_array) {
        value.resize(size);
      }
      const std::string_view from = take(size * sizeof(Element));
      std::copy(from.begin(), from.end(), reinterpret_cast<char*>(value.data()));
    } else if constexpr (is_array) {
      std::generate(value.begin(), value.end(), [&] { return element<Element>(); });
    } else {
      value.reserve(std::min<std::size_t>(size, 16));
      for (std::size_t i = 0; i != size; ++i) {
        value.push_back(element<Element>());
      }
    }
    return value;
  }

  template <class T>
  T keyed() {
    T value;
    const std::size_t size = count();
    for (std::size_t i = 0; i != size; ++i) {
      value.insert(value.end(), element<typename T::value_type>());
    }
    if (value.size() != size) {
      refuse("a set or map has a key twice");
    }
    return value;
  }

  std::string_view rest_;
  int depth_ = 0;
  bool is_draft_ = false;
};

}  // namespace pleach::detail

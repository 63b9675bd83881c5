// Writes the counts, texts and integers of docs/formats.md.
#pragma once

#include <pleach/reflect/detail/form.hpp>

namespace pleach::detail {

// An integer of any type.
struct AnyInteger {
  WidestUnsigned bits;  // as `stored_bits` gives them
  bool negative;
};

template <class Signed, class Unsigned>
AnyInteger integer_as(AnyValue value) {
  Signed number = 0;
  std::memcpy(&number, value.address, sizeof number);
  const bool negative = value.form->is_signed && number < 0;
  return {negative ? static_cast<WidestUnsigned>(number) : static_cast<Unsigned>(number), negative};
}

inline AnyInteger integer_in(AnyValue value) {
  switch (value.form->size) {
    case 1:
      return integer_as<std::int8_t, std::uint8_t>(value);
    case 2:
      return integer_as<std::int16_t, std::uint16_t>(value);
    case 4:
      return integer_as<std::int32_t, std::uint32_t>(value);
    case 8:
      return integer_as<std::int64_t, std::uint64_t>(value);
    default:
      return integer_as<WidestSigned, WidestUnsigned>(value);
  }
}

class ByteWriter {
 public:
  std::string bytes;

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

  // The sign goes in the lowest bit, so a value has one encoding whatever its type.
  void integer(AnyInteger value) {
    const WidestUnsigned magnitude = value.negative ? ~value.bits : value.bits;
    const WidestUnsigned rest = magnitude >> 6U;
    bytes += static_cast<char>((rest != 0 ? 0x80U : 0U) | (magnitude & 63U) << 1U |
                               (value.negative ? 1U : 0U));
    if (rest != 0) {
      count<WidestUnsigned>(rest);
    }
  }

  void little_endian(const void* number, std::size_t size) {
    const std::size_t at = bytes.size();
    bytes.resize(at + size);
    copy_little_endian({static_cast<const char*>(number), size}, bytes.data() + at);
  }

  // An element with no bytes of its own gets one, so that no count can exceed what follows it.
  void end_element(std::size_t begin) {
    if (bytes.size() == begin) {
      bytes += '\0';
    }
  }
};

}  // namespace pleach::detail

#include "tensor/npy_header.hpp"

#include "support/errors.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>
#include <utility>

namespace pleach::tensor {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

constexpr std::array<std::pair<ElementType, std::string_view>, 12> type_codes = {{
    {ElementType::float32, "<f4"},
    {ElementType::float64, "<f8"},
    {ElementType::float16, "<f2"},
    {ElementType::int8, "|i1"},
    {ElementType::int16, "<i2"},
    {ElementType::uint16, "<u2"},
    {ElementType::uint32, "<u4"},
    {ElementType::uint64, "<u8"},
    {ElementType::int32, "<i4"},
    {ElementType::int64, "<i8"},
    {ElementType::uint8, "|u1"},
    {ElementType::boolean, "|b1"},
}};

[[noreturn]] void malformed() { throw Error("the .npy header is malformed"); }

// Reads as much of Python's syntax as a header uses.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_{text} {}

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  std::string_view string() {
    const std::string_view quote = accept("\"") ? "\"" : "'";
    if (quote == "'") expect(quote);
    const std::string_view text = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(text.size());
    expect(quote);
    return text;
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  std::int64_t integer() {
    skip_spaces();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) malformed();
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2 marked long integers.
    return value;
  }

  // Calls `item` for each member of a list whose last comma is optional.
  template <class Item>
  void list(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

 private:
  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

void parse_element_type(Scanner& scanner, NpyHeader& header) {
  if (scanner.accept("[")) throw Error("structured element types are not supported");
  const std::string_view given = scanner.string();
  const std::string_view code = given.substr(given.find_first_of("<>|=") == 0 ? 1 : 0);
  const auto* found = std::find_if(type_codes.begin(), type_codes.end(),
                                   [&](const auto& each) { return each.second.substr(1) == code; });
  if (found == type_codes.end()) {
    throw Error("the element type " + to_text(std::string{given}) + " is not supported");
  }
  header.element = found->first;
  header.big_endian = given.starts_with('>');
}

void parse_dictionary(Scanner scanner, NpyHeader& header) {
  std::set<std::string_view> keys;
  scanner.list("{", "}", [&] {
    const std::string_view key = scanner.string();
    if (!keys.insert(key).second) malformed();
    scanner.expect(":");
    if (key == "descr") {
      parse_element_type(scanner, header);
    } else if (key == "fortran_order") {
      header.column_major = scanner.boolean();
    } else if (key == "shape") {
      scanner.list("(", ")", [&] { header.shape.push_back(scanner.integer()); });
    } else {
      malformed();
    }
  });
  if (keys.size() != 3) malformed();
}

}  // namespace

NpyHeader parse_npy_header(std::string_view contents) {
  if (!contents.starts_with(magic)) {
    support::refuse_known_format(contents);
    throw Error("not a .npy file");
  }
  NpyHeader header;
  header.size = magic.size();
  const auto take = [&](std::size_t count) {
    if (count > contents.size() - header.size) throw Error("the .npy header is truncated");
    return contents.substr(std::exchange(header.size, header.size + count), count);
  };

  const int version = static_cast<unsigned char>(take(2).front());
  if (version < 1 || version > 3) {
    throw Error(".npy version " + std::to_string(version) + " is not supported");
  }
  const std::string_view length_bytes = take(version == 1 ? 2 : 4);
  std::size_t length = 0;
  for (auto byte = length_bytes.rbegin(); byte != length_bytes.rend(); ++byte) {
    length = length * 256 + static_cast<unsigned char>(*byte);
  }
  parse_dictionary(Scanner{take(length)}, header);
  return header;
}

std::string npy_header_for(const Tensor& value) {
  const auto* code = std::find_if(type_codes.begin(), type_codes.end(), [&](const auto& each) {
    return each.first == value.element_type();
  });
  const Shape& shape = value.shape();
  std::string text =
      "{'descr': '" + std::string{code->second} + "', 'fortran_order': False, 'shape': (" +
      support::joined(shape, [](std::int64_t size) { return std::to_string(size); }) +
      (shape.size() == 1 ? ",), }" : "), }");

  // The elements start at a multiple of 64. With at most 64 axes, version 1 always has room.
  constexpr std::size_t alignment = 64;
  const std::size_t unpadded = magic.size() + 4 + text.size() + 1;
  text.append((alignment - unpadded % alignment) % alignment, ' ').push_back('\n');
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return std::string{magic} + version_and_length + text;
}

}  // namespace pleach::tensor

// What the standard library's own leaves lack, in the form of a `Leaf`. Times and paths are known
// by their members, since their headers would slow every program's build.
#pragma once

#include <pleach/detail/mix.hpp>
#include <pleach/detail/numbers.hpp>
#include <pleach/reflect/detail/printer.hpp>
#include <pleach/reflect/error.hpp>

#include <iterator>

namespace pleach::detail {

template <class T>
struct StandardLeaf {};

template <class T>
concept Duration = requires(const T& time) {
  T::period::den;
  T::zero().count();
  requires std::is_arithmetic_v<typename T::rep> && sizeof(T) == sizeof(typename T::rep);
};

template <Duration T>
struct StandardLeaf<T> {
  // Libraries disagree on how wide the count of a unit is.
  using Count =
      std::conditional_t<std::is_integral_v<typename T::rep>, std::int64_t, typename T::rep>;

  static bool equal(T a, T b) { return value_bytes(a.count()) == value_bytes(b.count()); }
  static std::size_t hash(T time) { return mix_text(hash_seed, value_bytes(time.count())); }

  static void print(Printer& out, T time) {
    out.number(+time.count());
    out.write(unit());
  }

  static std::string to_bytes(T time) {
    std::string bytes = prefix();
    copy_little_endian(value_bytes(static_cast<Count>(time.count())), std::back_inserter(bytes));
    return bytes;
  }

  static T from_bytes(std::string_view bytes) {
    Count count{};
    if (bytes.size() == prefix().size() + value_bytes(count).size()) {
      copy_little_endian(bytes.substr(prefix().size()), reinterpret_cast<char*>(&count));
    }
    const T time{static_cast<typename T::rep>(count)};
    return to_bytes(time) == bytes
               ? time
               : throw Error{"it is no time in " + unit() + " that fits the field's type"};
  }

 private:
  static std::string unit() {
    const std::string ratio = std::to_string(T::period::num) + "/" + std::to_string(T::period::den);
    for (const auto& [seconds, name] : {std::pair{"1/1000000000", "ns"},
                                        {"1/1000000", "us"},
                                        {"1/1000", "ms"},
                                        {"1/1", "s"},
                                        {"60/1", "min"},
                                        {"3600/1", "h"},
                                        {"86400/1", "d"}}) {
      if (ratio == seconds) {
        return name;
      }
    }
    return "[" + ratio + "]s";
  }

  static std::string prefix() { return unit() + (std::is_integral_v<Count> ? ' ' : '.'); }
};

template <class T>
requires Duration<decltype(T::min().time_since_epoch())> &&
    (sizeof(T) == sizeof(typename T::duration)) struct StandardLeaf<T> {
  using Since = StandardLeaf<typename T::duration>;

  static bool equal(T a, T b) { return Since::equal(a.time_since_epoch(), b.time_since_epoch()); }
  static std::size_t hash(T time) { return Since::hash(time.time_since_epoch()); }
  static std::string to_bytes(T time) { return Since::to_bytes(time.time_since_epoch()); }
  static T from_bytes(std::string_view bytes) { return T{Since::from_bytes(bytes)}; }

  static void print(Printer& out, T time) {
    Since::print(out, time.time_since_epoch());
    out.write(" since the epoch");
  }
};

// A path's `==` does not see a doubled separator, but its readers do.
template <class T>
requires(sizeof(std::declval<const T&>().root_directory()) == sizeof(T)) &&
    std::is_same_v<typename T::string_type, std::string> struct StandardLeaf<T> {
  static bool equal(const T& a, const T& b) { return a.native() == b.native(); }
  static std::string to_bytes(const T& path) { return path.native(); }
  static T from_bytes(std::string_view bytes) { return T{std::string{bytes}}; }
};

template <class Char>
requires(std::is_integral_v<Char> &&
         !std::is_same_v<Char, char>) struct StandardLeaf<std::basic_string<Char>> {
  using Text = std::basic_string<Char>;

  static void print(Printer& out, const Text& text) {
    if constexpr (sizeof(Char) == 1) {
      out.quote({reinterpret_cast<const char*>(text.data()), text.size()});
    } else {
      out.write("\"");
      for (auto at = text.begin(); at != text.end() && !out.full(); ++at) {
        const auto code = static_cast<std::uint32_t>(*at);
        const char narrow = static_cast<char>(code);
        std::array<char, 9> digits{};
        std::to_chars(digits.data(), digits.data() + 8, code, 16);
        code < 0x80 ? out.escape({&narrow, 1}, "\"\\")
                    : out.write("\\u{" + std::string{digits.data()} + "}");
      }
      out.write("\"");
    }
  }

  static std::string to_bytes(const Text& text) {
    std::string bytes;
    for (const Char& unit : text) {
      copy_little_endian(value_bytes(unit), std::back_inserter(bytes));
    }
    return bytes;
  }

  static Text from_bytes(std::string_view bytes) {
    if (bytes.size() % sizeof(Char) != 0) {
      throw Error{"it ends in the middle of a character"};
    }
    Text text(bytes.size() / sizeof(Char), Char{});
    for (Char& unit : text) {
      copy_little_endian(bytes.substr(0, sizeof unit), reinterpret_cast<char*>(&unit));
      bytes.remove_prefix(sizeof unit);
    }
    return text;
  }
};

}  // namespace pleach::detail

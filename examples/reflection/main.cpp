// The code in docs/fields.md: descriptors put to work with no factory and no nodes.

#include <pleach/reflect.hpp>

#include <iostream>
#include <unordered_map>

struct Target {
  std::string architecture;
  std::set<std::string> features;
};
PLEACH_FIELDS(Target, architecture, features);

struct Options {
  Target target;
  int level;
  std::optional<std::string> comment;
};
PLEACH_FIELDS(Options, target, level, ignore(comment));

// The names of the fields that differ, looking into nested structs and past ignored fields.
template <pleach::Reflected T>
void list_changes(const T& a, const T& b, const std::string& prefix, std::string& out) {
  boost::hana::for_each(pleach::fields<T>, [&](const auto& field) {
    const std::string name = prefix + std::string{field.name};
    if constexpr (pleach::Reflected<std::remove_cvref_t<decltype(field.of(a))>>) {
      list_changes(field.of(a), field.of(b), name + ".", out);
    } else if (field.role != pleach::Role::ignore && !pleach::Equal{}(field.of(a), field.of(b))) {
      out += name + "\n";
    }
  });
}

template <class T>
struct Range {
  T low, high;
};
template <class T>
constexpr auto pleach_fields(std::type_identity<Range<T>>) {
  return pleach::describe(pleach::field("low", &Range<T>::low),
                          pleach::field("high", &Range<T>::high));
}

// As if from another library: it has an `==`, but no hash and no `<<`.
struct Version {
  int release, patch;
  bool operator==(const Version&) const = default;
};

template <>
struct pleach::Leaf<Version> {
  static std::size_t hash(Version v) { return pleach::Hash{}(std::pair{v.release, v.patch}); }
  static std::string text(Version v) { return to_text(v.release) + "." + to_text(v.patch); }
};

int main() {
  const Options fast{{"x86", {"avx2"}}, 3, std::nullopt};
  const Options plain{{"x86", {}}, 0, "for debugging"};

  std::unordered_map<Options, std::string, pleach::Hash, pleach::Equal> binaries;
  binaries[fast] = "fast.bin";
  binaries[plain] = "plain.bin";
  const std::string found = binaries.at({{"x86", {"avx2"}}, 3, std::nullopt});  // fast.bin

  std::string changes;
  list_changes(fast, plain, "", changes);  // target.features, level

  const std::string text = pleach::to_text(std::pair{Range<int>{1, 5}, Version{2, 7}});

  std::cout << pleach::to_text(fast) << " -> " << found << '\n' << changes << text << '\n';
  const bool right = found == "fast.bin" && changes == "target.features\nlevel\n" &&
                     text == "(Range<int>{low: 1, high: 5}, 2.7)";
  return right ? 0 : 1;
}

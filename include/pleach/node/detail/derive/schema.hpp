// What a saved file says of a node type: its name, and the layout of each place in it.
#pragma once

#include <pleach/node/detail/derive/roles.hpp>

namespace pleach::detail {

class Schema {
 public:
  // "span.line" and "integer"
  using Entry = std::pair<std::string, std::string>;

  std::string name;  // empty if the type needs PLEACH_NAME
  std::vector<Entry> entries;

  template <class T>
  static Schema of() {
    Schema schema;
    schema.name = stored_name<T>();
    schema.add<T>("");
    return schema;
  }

 private:
  template <class T>
  static std::string stored_name() {
    if constexpr (requires { pleach_name(std::type_identity<T>{}); }) {
      return std::string{pleach_name(std::type_identity<T>{})};
    } else {
      return default_name(type_id<T>());
    }
  }

  // Compilers spell the arguments of templates differently, and local names are not unique.
  static std::string default_name(const TypeId& id) {
    const std::string qualified = qualified_name(id.info());
    return id.is_local() || qualified.find('<') != std::string::npos ? "" : qualified;
  }

  template <class T>
  void add(const std::string& path) {
    constexpr Shape shape = shape_of<T>;
    if constexpr (shape == Shape::record) {
      if (enter_record(typeid(T), path)) {
        Fields<T>::for_each([&]<class F>(const F& field) {
          this->add<FieldType<T, F>>(step(path, ".", field.name));
        });
        open_.pop_back();
      }
    } else if constexpr (shape == Shape::complex) {
      entries.emplace_back(path, "complex");
      add<typename T::value_type>(step(path, "/", "0"));
    } else {
      entries.emplace_back(path, layout<T>());
      add_parts(path, find_parts<T>());
      if constexpr (shape == Shape::variant) {
        name_alternatives(path, find_parts<T>());
      }
    }
  }

  // Alternatives with the same fields, such as empty tags, differ only by name.
  template <class... Parts>
  void name_alternatives(const std::string& path, List<Parts...>) {
    int index = 0;
    for (const std::string& each : {alternative_name<Parts>()...}) {
      if (const std::string place = step(path, "/", std::to_string(index++)); !each.empty()) {
        entries.emplace_back(place, step("named", " ", each));
      }
    }
  }

  template <class T>
  static std::string alternative_name() {
    if constexpr (shape_of<T> == Shape::record) {
      return stored_name<T>();
    } else {
      return {};
    }
  }

  template <class... Parts>
  void add_parts(const std::string& path, List<Parts...>) {
    [[maybe_unused]] int index = 0;
    (add<Parts>(step(path, "/", std::to_string(index++))), ...);
  }

  template <class T>
  static std::string layout() {
    constexpr std::array names{"integer", "float", "complex",  "string", "optional",
                               "variant", "tuple", "sequence", "set",    "map",
                               "struct",  "node",  "bytes"};
    static_assert(names.size() == static_cast<std::size_t>(Shape::leaf) + 1);
    if constexpr (shape_of<T> == Shape::floating) {
      return "float" + std::to_string(std::numeric_limits<T>::digits);
    } else if constexpr (Octets<T>) {
      return "octets";
    } else if constexpr (is_among<T, Identity, std::monostate> && !HasLeafTraits<T>) {
      return std::is_same_v<T, Identity> ? "identity" : "nothing";
    } else {
      return names[static_cast<std::size_t>(shape_of<T>)];
    }
  }

  static std::string step(std::string path, std::string_view mark, std::string_view next) {
    return path.append(mark).append(next);
  }

  // A struct within itself refers back to where it began.
  bool enter_record(const std::type_info& type, const std::string& path) {
    for (const auto& [outer, outer_path] : open_) {
      if (outer == &type) {
        entries.emplace_back(path, step("struct as at", " ", outer_path));
        return false;
      }
    }
    entries.emplace_back(path, "struct");
    open_.emplace_back(&type, path);
    return true;
  }

  std::vector<std::pair<const std::type_info*, std::string>> open_;
};

}  // namespace pleach::detail

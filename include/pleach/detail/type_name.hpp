// Names of types, for people, and the identity of types across shared libraries.
#pragma once

#include <pleach/detail/config.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <string_view>
#include <typeinfo>

namespace pleach::detail {

inline std::string demangle(const std::type_info& type) {
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> name{
      abi::__cxa_demangle(type.name(), nullptr, nullptr, &status), std::free};
  if (status == -1) {
    throw std::bad_alloc{};
  }
  return name ? name.get() : type.name();
}

// The name with its namespaces, as source code would write it.
inline std::string qualified_name(const std::type_info& type) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name = demangle(type);
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
    name.erase(at, anonymous.size());
  }
  return name;
}

// `Box<calc::Add>` for `calc::Box<calc::Add>`.
constexpr std::string_view unqualified(std::string_view name) {
  int depth = 0;
  for (std::size_t at = name.size(); at-- != 0;) {
    depth += static_cast<int>(name[at] == '>') - static_cast<int>(name[at] == '<');
    if (depth == 0 && name[at] == ':') {
      return name.substr(at + 1);
    }
  }
  return name;
}

inline std::string short_name(const std::type_info& type) {
  return std::string{unqualified(qualified_name(type))};
}

// Libraries built with hidden visibility each have their own copy of a type's statics, so types are
// matched by mangled name. But unrelated local types may share a name, and `type_info::operator==`
// merges those under clang; they are matched by address alone.
class TypeId {
 public:
  [[gnu::noinline]] explicit TypeId(const std::type_info& type)
      : info_{&type},
        hash_{std::hash<std::string_view>{}(type.name())},
        local_{looks_local(type)} {}

  const std::type_info& info() const { return *info_; }
  bool is_local() const { return local_; }
  std::size_t hash() const { return hash_; }

  friend bool operator==(const TypeId& a, const TypeId& b) {
    return a.info_ == b.info_ ||
           (a.hash_ == b.hash_ && !a.local_ && std::strcmp(a.info_->name(), b.info_->name()) == 0);
  }

 private:
  static bool looks_local(const std::type_info& type) {
    const std::string_view mangled = type.name();
    const std::string name = demangle(type);
    // Declared in a function, or a template of something `static`.
    bool local = mangled.starts_with('Z') || mangled.find("L_ZL") != std::string_view::npos;
    for (const char* mark :
         {"(anonymous namespace)", ")::", ") const::", "$_", "._anon_", "{lambda", "{unnamed}"}) {
      local = local || name.find(mark) != std::string::npos;
    }
    return local;
  }

  const std::type_info* info_;
  std::size_t hash_;
  bool local_;
};

template <class T>
const TypeId& type_id() {
  static const TypeId id{typeid(T)};
  return id;
}

}  // namespace pleach::detail

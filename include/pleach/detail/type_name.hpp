// Names of types, for people, and the identity of types across shared libraries.
#pragma once

#include <pleach/detail/config.hpp>

#include <cstring>
#include <string>
#include <string_view>
#include <typeinfo>

namespace pleach::detail {

// The name with its namespaces, as source code would write it.
PLEACH_DETAIL_DECLARE std::string qualified_name(const std::type_info& type);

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

PLEACH_DETAIL_DECLARE std::string short_name(const std::type_info& type);

// Libraries built with hidden visibility each have their own copy of a type's statics, so types are
// matched by mangled name. But unrelated local types may share a name, and `type_info::operator==`
// merges those under clang; they are matched by address alone.
class TypeId {
 public:
  PLEACH_DETAIL_DECLARE [[gnu::cold]] explicit TypeId(const std::type_info& type);

  const std::type_info& info() const { return *info_; }
  bool is_local() const { return local_; }
  std::size_t hash() const { return hash_; }

  friend bool operator==(const TypeId& a, const TypeId& b) {
    return a.info_ == b.info_ ||
           (a.hash_ == b.hash_ && !a.local_ && std::strcmp(a.info_->name(), b.info_->name()) == 0);
  }

 private:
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

#if !defined(PLEACH_COMPILED)
#include <pleach/detail/compiled/type_name.hpp>
#endif

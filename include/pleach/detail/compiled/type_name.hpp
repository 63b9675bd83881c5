#pragma once

#include <pleach/detail/type_name.hpp>

#include <cxxabi.h>

#include <cstdlib>
#include <memory>
#include <new>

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

PLEACH_DETAIL_DEFINE std::string qualified_name(const std::type_info& type) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  std::string name = demangle(type);
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
    name.erase(at, anonymous.size());
  }
  return name;
}

PLEACH_DETAIL_DEFINE std::string short_name(const std::type_info& type) {
  return std::string{unqualified(qualified_name(type))};
}

inline bool looks_local(const std::type_info& type) {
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

PLEACH_DETAIL_DEFINE TypeId::TypeId(const std::type_info& type)
    : info_{&type}, hash_{std::hash<std::string_view>{}(type.name())}, local_{looks_local(type)} {}

}  // namespace pleach::detail

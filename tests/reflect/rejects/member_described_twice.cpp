// error: a member is listed twice; list each member once
#include <pleach/reflect.hpp>

struct Range {
  int low, high;
};
constexpr auto pleach_fields(std::type_identity<Range>) {
  return pleach::describe(pleach::field("low", &Range::low), pleach::field("high", &Range::low));
}

std::size_t hash(const Range& range) { return pleach::Hash{}(range); }

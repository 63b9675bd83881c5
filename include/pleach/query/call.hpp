#pragma once

#include <pleach/query/query.hpp>

namespace pleach {

class QueryCall;

namespace detail {
inline QueryCall call_of(const CellType& type, const Cell& cell);
}

/// One query with its keys. One that an observer or a callback is given lasts until that returns.
class QueryCall {
 public:
  /// The function's name, without its namespaces.
  std::string name() const { return type_->name(); }

  /// The name and the keys in at most `limit` bytes, such as `price("ACME", 3)`.
  std::string text(std::size_t limit = 160) const {
    return detail::describe_cell(*type_, *cell_, limit);
  }

  /// A pointer to a `std::tuple` of the keys if this is a call of `F`, and otherwise null.
  template <auto F>
  requires detail::QueryFunction<F>
  const typename detail::QueryOf<F>::Entry::KeyTuple* keys() const {
    using Of = detail::QueryOf<F>;
    return *type_ == Of::type ? &static_cast<const typename Of::Entry*>(cell_)->keys : nullptr;
  }

 private:
  friend QueryCall detail::call_of(const detail::CellType&, const detail::Cell&);
  QueryCall(const detail::CellType& type, const detail::Cell& cell) : type_{&type}, cell_{&cell} {}

  const detail::CellType* type_;
  const detail::Cell* cell_;
};

inline QueryCall detail::call_of(const CellType& type, const Cell& cell) { return {type, cell}; }

}  // namespace pleach

#if !defined(PLEACH_COMPILED)
#include <pleach/query/detail/compiled/call.hpp>
#endif

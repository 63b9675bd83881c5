#pragma once

#include <pleach/structure/detail/nesting.hpp>

namespace pleach::detail {

// Opens and closes scopes, and gives each binding a tag: the height of its scope's node in the
// upper half, and its place among that node's bindings in the lower.
template <class = void>
class Tags {
 public:
  Tags(Scopes<>& scopes, bool variable_fields)
      : scopes_{scopes}, variable_fields_{variable_fields} {}

  // `depth` is the number of bindings that were in force when `node` was entered.
  void open(const Node& node, std::size_t depth) {
    scopes_.open();
    bases_.push_back((std::uint64_t{nesting(node, variable_fields_).height} << 32U) - depth);
  }

  void close() {
    scopes_.close();
    bases_.pop_back();
  }

  // The tag of the next binding, which may be moved on past some that are not made.
  std::uint64_t next() const { return bases_.back() + scopes_.bindings().size(); }
  void go_to(std::uint64_t tag) { bases_.back() += tag - next(); }

  void bind(Id symbol, Op op) { scopes_.bind(symbol, next(), op); }

  // 0 if the symbol is free.
  std::uint64_t of(Id symbol) const {
    const Scopes<>::Binding* const binding = scopes_.binding(symbol);
    return binding != nullptr ? binding->value : 0;
  }

 private:
  Scopes<>& scopes_;
  bool variable_fields_;
  std::vector<std::uint64_t> bases_;
};

}  // namespace pleach::detail

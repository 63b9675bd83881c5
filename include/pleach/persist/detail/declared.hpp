// What `StoredResults` knows of each input, query and type of diagnostic that is declared to it.
#pragma once

#include <pleach/node/detail/bytes/loadable.hpp>
#include <pleach/persist/linkage.hpp>
#include <pleach/query/detail/cell_type.hpp>

namespace pleach::detail {

struct DeclaredCell {
  const CellType* type;
  const Form* keys;
  AnyValue (*value)(const Cell&);
  const Form* value_form;
  Place (*locate)(Worker&, Decoder&);  // It reads the keys, and adds the cell if there is none.
  // Reads a value, calls `accept`, and ends the query's run with it. Null for an input.
  void (*restore)(Worker&, Cell&, Decoder&, Callback<void> accept);
};

struct DeclaredDiagnostic {
  const TypeId* type;
  const Form* form;
  const void* (*value)(const Emitted&);
  std::unique_ptr<Emitted> (*read)(Decoder&);
};

template <class T>
const Form* stored_form() {
  if constexpr (is_supported<T>) {
    return &FormOf<T, ForNodes>::form;
  } else {
    return Reject<T>{}, nullptr;
  }
}

template <class Of>
DeclaredCell declared_cell() {
  using Entry = typename Of::Entry;
  using Value = typename Entry::Value;
  DeclaredCell declared{
      &Of::type,
      stored_form<typename Entry::KeyTuple>(),
      [](const Cell& cell) -> AnyValue {
        return {stored_form<Value>(), std::addressof(static_cast<const Entry&>(cell).value)};
      },
      stored_form<Value>(),
      [](Worker& worker, Decoder& in) {
        return std::apply(
            [&](const auto&... keys) {
              return Of::template locate<IfAbsent::add>(worker, Of::type, keys...);
            },
            in.read<typename Entry::KeyTuple>());
      },
      nullptr};
  if constexpr (requires { Of::run; }) {
    declared.restore = [](Worker& worker, Cell& cell, Decoder& in, Callback<void> accept) {
      Value value = in.read<Value>();
      accept();
      Of::keep(worker, static_cast<Entry&>(cell), value);
    };
  }
  return declared;
}

template <class T>
DeclaredDiagnostic declared_diagnostic() {
  return {&type_id<T>(), stored_form<T>(),
          [](const Emitted& emitted) -> const void* {
            return std::addressof(detail::emitted_as<T>(emitted));
          },
          [](Decoder& in) -> std::unique_ptr<Emitted> {
            T value = in.read<T>();
            return std::make_unique<EmittedValue<T>>(value);
          }};
}

}  // namespace pleach::detail

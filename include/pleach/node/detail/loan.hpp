// Counting a handle is an atomic operation, and those are most of the cost of finding a node again.
// So `make` lends the caller's handles to the value that it looks up, and counts them only if that
// value moves into a new node. The caller keeps the children alive meanwhile.
#pragma once

#include <pleach/node/ref.hpp>

namespace pleach::detail {

// The loans to one value, from when it is whole until it is destroyed. A borrower is null outside
// that time, so it never drops a count that it does not hold.
class Lending {
 public:
  Lending(const Loan* first, const Loan* last) noexcept : first_{first}, last_{last} {
    for (const Loan* loan = first_; loan != last_; ++loan) {
      *loan->borrower = loan->node;
    }
  }
  Lending(const Lending&) = delete;
  Lending& operator=(const Lending&) = delete;

  ~Lending() {
    for (const Loan* loan = first_; loan != last_; ++loan) {
      const bool moved = *loan->borrower != loan->node;
      *loan->borrower = nullptr;
      if (moved) {
        Store::retain(loan->node);
      }
    }
  }

 private:
  const Loan* first_;
  const Loan* last_;
};

// Records a loan at `next` for a handle that would be copied, and passes on any other argument.
template <class Argument>
decltype(auto) lend(Loan*& next, Argument&& argument) noexcept {
  using Plain = std::remove_cvref_t<Argument>;
  if constexpr (is_ref<Plain> && std::is_lvalue_reference_v<Argument>) {
    next->node = Access::node(argument);
    return Lent<Plain>{next++};
  } else {
    return static_cast<Argument&&>(argument);
  }
}

// Whether each handle among the arguments becomes a child. One in an ignored field could be the
// last to hold a node whose factory has ended, so it must be counted before it can be dropped.
template <class T, class... Arguments, class... Fs>
constexpr bool become_children(const hana::tuple<Fs...>&) {
  constexpr int handles = (is_ref<std::remove_cvref_t<Arguments>> + ... + 0);
  return handles != 0 && handles == (is_ref<FieldType<T, Fs>> + ... + 0) &&
         !((Fs::role == Role::ignore && holds_handle<FieldType<T, Fs>>) || ...);
}

}  // namespace pleach::detail

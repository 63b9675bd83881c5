#pragma once

#include <pleach/reflect/detail/form.hpp>

namespace pleach::detail {

// Has a say in how the parts of a value are printed, and hears where its fields lie in the text.
class Layout {
 public:
  // Returns whether it has dealt with the part.
  virtual bool takes_over(Printer& out, AnyValue part) = 0;
  virtual void add_field(std::size_t begin, std::size_t end) = 0;

 protected:
  ~Layout() = default;
};

}  // namespace pleach::detail

#pragma once

#include <pleach/detail/config.hpp>

namespace pleach::detail {

// A reference to a lambda, for typed code to hand to code that is compiled once.
template <class Result, class... Parameters>
class Callback {
 public:
  template <class Lambda>
  Callback(const Lambda& lambda) : lambda_{&lambda}, call_{call<Lambda>} {}

  Result operator()(Parameters... arguments) const { return call_(lambda_, arguments...); }

 private:
  template <class Lambda>
  static Result call(const void* lambda, Parameters... arguments) {
    return (*static_cast<const Lambda*>(lambda))(arguments...);
  }

  const void* lambda_;
  Result (*call_)(const void*, Parameters...);
};

}  // namespace pleach::detail

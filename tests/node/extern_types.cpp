#include "extern.hpp"

namespace outside {

PLEACH_INSTANTIATE_NODE(Call);
PLEACH_INSTANTIATE_NODE(Name);

Term self_call(pleach::Factory& nodes) {
  const Term f = nodes.make<Name>("f");
  return nodes.make<Call>(f, std::vector{f});
}

}  // namespace outside

PLEACH_INSTANTIATE_NODE(outside::Label);

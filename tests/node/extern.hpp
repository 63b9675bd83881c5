// Node types whose code is generated only in extern_types.cpp.
#pragma once

#include <pleach/node.hpp>

namespace outside {

using Term = pleach::Ref<struct Name, struct Call, struct Label>;
struct Name {
  std::string text;
};
struct Call {
  Term callee;
  std::vector<Term> arguments;
};
struct Label {
  int number;
  Term body;
};
PLEACH_FIELDS(Name, variable(text));
PLEACH_FIELDS(Call, callee, arguments);
PLEACH_FIELDS(Label, ignore(number), body);
PLEACH_EXTERN_NODE(Name, Call);

// `f(f)`, made where the types are instantiated.
Term self_call(pleach::Factory& nodes);

}  // namespace outside

PLEACH_EXTERN_NODE(outside::Label);

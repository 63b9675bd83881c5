#include "extern.hpp"

#include "support/catch.hpp"

namespace {

using namespace outside;

struct Own {
  Term term;
};
PLEACH_FIELDS(Own, term);

static_assert(pleach::detail::ExternNode<Call> && pleach::detail::ExternNode<Label> &&
              !pleach::detail::ExternNode<Own>);

}  // namespace

TEST_CASE("extern node types are made, read and rebuilt like any other") {
  pleach::Factory nodes;
  const Term f = nodes.make<Name>("f");
  const Term call = nodes.make(Call{f, {f}});
  CHECK(call == self_call(nodes));
  CHECK(nodes.size() == 2);

  const auto own = nodes.make<Own>(nodes.make<Label>(7, call));
  CHECK(pleach::post_order(own).size() == 4);
  CHECK(pleach::at(own, pleach::Path{"term.body.arguments[0]"}) == f);
  CHECK(pleach::to_text(pleach::with(own->term, &Label::body, f)) ==
        R"(Label{number: 7, body: Name{text: "f"}})");

  const Term g = nodes.make<Name>("g");
  CHECK(pleach::map_children(call, [&](const Term&) { return g; }) == nodes.make(Call{g, {g}}));
  CHECK_THROWS_WITH(nodes.make<Label>(1, Term{}),
                    Catch::Matchers::ContainsSubstring("Label.body is null"));
}

TEST_CASE("the children of an extern node are freed with it") {
  pleach::Factory nodes;
  for (int round = 0; round != 2; ++round) {
    const Term call = self_call(nodes);
    CHECK(nodes.make<Label>(1, call) == nodes.make<Label>(1, call));
  }
  nodes.collect();
  CHECK(nodes.size() == 0);
}

// Graphs that are very deep, or that share so much that they are huge as trees.

#include "language.hpp"
#include "support/small_stack.hpp"

using namespace calc;
using pleach::Factory;
using pleach::Ref;
using pleach::test::on_small_stack;

namespace {

constexpr std::size_t depth = pleach::test::scaled(1'000'000);

// The bottom of a chain. Its pointer tells when the chain has been destroyed to the end.
struct Marker {
  std::shared_ptr<const int> witness;
};
PLEACH_FIELDS(Marker, witness);

Expr chain(Factory& nodes, const std::shared_ptr<const int>& witness = {}) {
  const Expr bottom = nodes.make(Call{"bottom", {}, nodes.make<Marker>(witness)});
  Expr top = bottom;
  for (std::size_t i = 0; i != depth; ++i) {
    top = nodes.make<Add>(top, bottom);
  }
  return top;
}

}  // namespace

TEST_CASE("a chain a million deep is walked, printed and collected on a small stack") {
  on_small_stack([] {
    Factory nodes;
    {
      const Expr top = chain(nodes);
      CHECK(post_order(top).size() == depth + 1);
      CHECK(pleach::to_text(top).size() == 160);
      CHECK_THAT(pleach::to_text(top, 10'000), ContainsSubstring("Add{...}"));

      pleach::Cursor cursor{top};
      while (cursor.down()) {
      }
      CHECK(cursor.depth() == depth);
      CHECK(at(top, cursor.path()) == cursor.node());
      nodes.collect();
      CHECK(nodes.size() == depth + 2);
    }
    nodes.collect();
    CHECK(nodes.size() == 0);
  });
}

TEST_CASE("the bottom of a chain a million deep is replaced on a small stack") {
  on_small_stack([] {
    Factory nodes;
    const Expr top = chain(nodes), one = nodes.make<Num>(1);
    std::string way = "lhs";
    for (std::size_t i = 1; i != depth; ++i) {
      way += ".lhs";
    }
    const std::size_t before = nodes.size();
    CHECK(at(replace_at(top, pleach::Path{way}, one), pleach::Path{way}) == one);
    CHECK(nodes.size() == before + depth);
  });
}

TEST_CASE("a chain a million deep ends with its factory, on a small stack") {
  const auto witness = std::make_shared<const int>();
  on_small_stack([&] {
    Factory nodes;
    chain(nodes, witness);
    CHECK(witness.use_count() == 2);
  });
  CHECK(witness.use_count() == 1);
}

TEST_CASE("a chain a million deep that outlives its factory ends with its handle") {
  const auto witness = std::make_shared<const int>();
  on_small_stack([&] {
    const Expr top = chain(*std::make_unique<Factory>(), witness);
    CHECK(witness.use_count() == 2);
  });
  CHECK(witness.use_count() == 1);
}

TEST_CASE("a long chain through ignored fields is collected on a small stack") {
  on_small_stack([] {
    Factory nodes;
    Ref<> top;
    for (int i = 0; i != 100'000; ++i) {
      top = nodes.make(Call{"f", {}, top});
    }
    top = nullptr;
    nodes.collect();
    CHECK(nodes.size() == 0);
  });
}

TEST_CASE("a graph that doubles 64 times costs only its 65 nodes") {
  Factory nodes;
  const auto doubling = [&] {
    Expr top = nodes.make<Var>("x");
    for (int level = 0; level != 64; ++level) {
      top = nodes.make<Add>(top, top);
    }
    return top;
  };
  Expr top = doubling();
  CHECK(top == doubling());
  CHECK(nodes.size() == 65);
  CHECK(post_order(top).size() == 65);
  CHECK(pleach::Hash{}(top) != pleach::Hash{}(cast<Add>(top)->lhs));
  CHECK(pleach::to_text(top).size() == 160);

  pleach::Path last;
  for (int level = 0; level != 64; ++level) {
    last = last.field("rhs");
  }
  CHECK(post_order(replace_at(top, last, nodes.make<Num>(1))).size() == 129);
  CHECK(nodes.size() == 130);

  top = nullptr;
  nodes.collect();
  CHECK(nodes.size() == 0);
}

TEST_CASE("a node may have very many children, or very many parents") {
  Factory nodes;
  const Expr shared = nodes.make<Var>("x");
  Call call{"f"};
  for (int i = 0; i != 50'000; ++i) {
    call.arguments.push_back(nodes.make(Call{std::to_string(i), {shared}}));
  }
  CHECK(post_order(nodes.make(call)).size() == 50'002);
  call.arguments.clear();
  nodes.collect();
  CHECK(nodes.size() == 1);
}

// What `strip` remembers. Its work is counted as the ignored fields that it clears.
#include "oracle.hpp"
#include "support/small_stack.hpp"

using pleach::Factory;
using pleach::Ref;
using pleach::test::scaled;

namespace {

std::size_t cleared = 0;

struct Line {
  int number = (++cleared, 0);
};
struct Tree {
  int value;
  std::vector<Ref<Tree>> parts;
  Line line;
};
PLEACH_FIELDS(Line, number);
PLEACH_FIELDS(Tree, value, parts, ignore(line));

// A complete tree of 2,047 nodes, numbered as a heap.
Ref<Tree> tree(Factory& nodes, int line, int edited = 0, int at = 1) {
  Tree made{at == edited ? -1 : at, {}, {line}};
  if (at < 1024) {
    made.parts = {tree(nodes, line, edited, 2 * at), tree(nodes, line, edited, 2 * at + 1)};
  }
  return nodes.make(std::move(made));
}

std::size_t work_to_strip(const Ref<>& root, const Ref<>& expected) {
  const std::size_t before = cleared;
  CHECK(strip(root) == expected);
  return cleared - before;
}

Ref<> naive_strip(const Ref<>& node) {
  Ref<> result = map_children(node, naive_strip);
  return pleach::is<lambda::Var>(result) ? with(result, &lambda::Var::line, 0) : result;
}

}  // namespace

TEST_CASE("after an edit, strip works only on the new nodes") {
  Factory nodes;
  const Ref<Tree> source = tree(nodes, 7), bare = tree(nodes, 0);
  CHECK(work_to_strip(source, bare) == 2047);
  CHECK(work_to_strip(source, bare) == 0);
  CHECK(work_to_strip(tree(nodes, 7, 1500), tree(nodes, 0, 1500)) == 11);
  nodes.collect();
  CHECK(work_to_strip(tree(nodes, 7, 1600), tree(nodes, 0, 1600)) == 11);
}

TEST_CASE("what strip remembers keeps no node alive, and is found again once it has been freed") {
  Factory nodes;
  Ref<Tree> source = tree(nodes, 7);
  Ref<Tree> half = strip(source)->parts[0];
  nodes.collect();
  CHECK(nodes.size() == 2047 + 1023);

  tree(nodes, 8);  // These take the slots of those that were freed.
  CHECK(work_to_strip(source, tree(nodes, 0)) == 1024);
  source = nullptr;
  nodes.collect();
  CHECK(nodes.size() == 1023);
  half = nullptr;
  nodes.collect();
  CHECK(nodes.size() == 0);
}

TEST_CASE("strip follows nothing that it remembers once the factory has ended") {
  Ref<Tree> source;
  {
    Factory nodes;
    strip(source = tree(nodes, 7));
  }
  CHECK_THROWS_AS(strip(source), pleach::Error);
}

TEST_CASE("random terms strip as by plain recursion, whatever was collected in between") {
  const lambda::Writer w;
  std::mt19937 random{1};
  std::array<Ref<>, 8> kept;
  int changed = 0;
  for (unsigned round = 0; round != scaled(1000); ++round) {
    const auto seed = static_cast<unsigned>(random() % 30);
    const Ref<> term = random_term(w, {seed, seed});
    const Ref<> stripped = strip(term);
    REQUIRE(stripped == naive_strip(term));
    changed += stripped != term ? 1 : 0;
    kept[random() % kept.size()] = random() % 3 != 0 ? term : stripped;
    if (random() % 3 == 0) {
      w.nodes.collect();
    }
  }
  CHECK(changed > 10);
}

TEST_CASE("strip takes a chain a million deep and a doubling graph, each node once") {
  for (const auto& [depth, width] : {std::pair{scaled(1'000'000), 1U}, std::pair{64U, 2U}}) {
    Factory nodes;
    const auto build = [&, depth = depth, width = width](int line) {
      Ref<Tree> top = nodes.make(Tree{0, {}, {line}});
      for (unsigned level = 0; level != depth; ++level) {
        top = nodes.make(Tree{0, std::vector(width, top), {line}});
      }
      return top;
    };
    std::size_t work = 0;
    pleach::test::on_small_stack([&] { work = work_to_strip(build(7), build(0)); });
    CHECK(work == depth + 1);
  }
}

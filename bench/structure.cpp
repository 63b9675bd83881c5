// How the cost of structural hashing and comparison grows: with size, and after an edit.
#include <pleach/persist.hpp>
#include <pleach/structure.hpp>

#include "harness.hpp"

#include <random>

namespace structure {

using Term = pleach::Ref<struct Var, struct Leaf, struct Pair, struct Let, struct Fn>;
// clang-format off
struct Var { int name; };
struct Leaf { std::size_t index; Term var; };
struct Pair { Term lhs, rhs; };
struct Let { pleach::Ref<Var> var; Term value, body; };
struct Fn { std::vector<pleach::Ref<Var>> params; Term body; };
// clang-format on
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Leaf, index, var);
PLEACH_FIELDS(Pair, lhs, rhs);
PLEACH_FIELDS(Let, value, bind(var), body);
PLEACH_FIELDS(Fn, bind(params), body);

// A balanced tree of distinct leaves over eight variables, numbered as a heap.
class Tree {
 public:
  explicit Tree(std::size_t leaves) : terms_(2 * leaves), next_index_{terms_.size()} {
    for (int name = 0; name != 8; ++name) {
      params_.push_back(nodes_.make<Var>(name));
    }
    for (std::size_t at = terms_.size(); --at != 0;) {
      at >= leaves ? set_leaf(at, at) : join(at);
    }
  }

  void edit() {
    std::size_t at = terms_.size() / 2 + random_() % (terms_.size() / 2);
    for (set_leaf(at, next_index_++); (at /= 2) != 0;) {
      join(at);
    }
  }

  const Term& body() const { return terms_[1]; }
  Term function() { return nodes_.make<Fn>(params_, body()); }

 private:
  void set_leaf(std::size_t at, std::size_t index) {
    terms_[at] = nodes_.make<Leaf>(index, params_[index % 8]);
  }
  void join(std::size_t at) { terms_[at] = nodes_.make<Pair>(terms_[2 * at], terms_[2 * at + 1]); }

  pleach::Factory nodes_;
  std::vector<pleach::Ref<Var>> params_;
  std::vector<Term> terms_;
  std::size_t next_index_;
  std::mt19937 random_{1};
};

constexpr std::size_t tree_leaves = 1 << 18;

// With no binder above it, the tree has only ordinary fields and variables.
void plain(bench::Trial& trial, std::size_t leaves) {
  constexpr std::size_t rounds = 2000;
  Tree tree{leaves};
  std::vector<Term> versions;
  for (std::size_t i = 0; i != 100; ++i) {
    versions.push_back(tree.body());
    tree.edit();
  }
  trial.time(rounds * versions.size(), [&] {
    for (std::size_t round = 0; round != rounds; ++round) {
      for (const Term& version : versions) {
        benchmark::DoNotOptimize(structural_hash(version));
        bench::require(!structural_equal(version, tree.body()), "an edit is a difference");
      }
    }
  });
}

void tree_from_nothing(bench::Trial& trial) {
  std::optional<Tree> tree;
  trial.time(
      1, [&] { benchmark::DoNotOptimize(structural_hash(tree.emplace(tree_leaves).function())); });
}

void tree_edited(bench::Trial& trial) {
  constexpr std::size_t edits = 2000;
  Tree tree{tree_leaves};
  std::size_t hash = structural_hash(tree.function());
  trial.time(edits, [&] {
    for (std::size_t i = 0; i != edits; ++i) {
      tree.edit();
      const std::size_t before = std::exchange(hash, structural_hash(tree.function()));
      bench::require(hash != before, "an edit changes the hash");
    }
  });
}

using Source = pleach::Ref<struct Word, struct Phrase>;
// clang-format off
struct Word { std::size_t index; int line; };
struct Phrase { Source lhs, rhs; int line; };
// clang-format on
PLEACH_FIELDS(Word, index, ignore(line));
PLEACH_FIELDS(Phrase, lhs, rhs, ignore(line));

// A balanced tree, numbered as a heap, in which every node has a position.
Source source(pleach::Factory& nodes, std::size_t at = 1) {
  if (at >= tree_leaves) {
    return nodes.make<Word>(at, 1);
  }
  return nodes.make(Phrase{source(nodes, 2 * at), source(nodes, 2 * at + 1), 1});
}

void strip_first(bench::Trial& trial) {
  pleach::Factory nodes;
  const Source root = source(nodes);
  trial.time(1, [&] { bench::require(strip(root) != root, "positions are cleared"); });
}

void strip_edited(bench::Trial& trial) {
  constexpr std::size_t edits = 2000;
  pleach::Factory nodes;
  Source root = source(nodes);
  Source stripped = strip(root);
  std::mt19937 random{1};
  trial.time(edits, [&] {
    for (std::size_t i = 0; i != edits; ++i) {
      pleach::Path path;
      for (std::size_t leaves = tree_leaves; leaves != 1; leaves /= 2) {
        path = path.field(random() % 2 == 0 ? "lhs" : "rhs");
      }
      root = replace_at(root, path, nodes.make<Word>(i, 1));
      const Source before = std::exchange(stripped, strip(root));
      bench::require(stripped != before, "an edit changes the result");
    }
  });
}

// Variable `first + i` is defined from the one before. If `all_live`, the innermost body uses them
// all.
Term nested_lets(pleach::Factory& nodes, int first, int count, bool all_live) {
  Term body = nodes.make<Var>(first + count - 1);
  for (int i = 0; all_live && i != count; ++i) {
    body = nodes.make<Pair>(body, nodes.make<Var>(first + i));
  }
  for (int i = count; i-- != 0;) {
    body = nodes.make<Let>(nodes.make<Var>(first + i), nodes.make<Var>(i == 0 ? -1 : first + i - 1),
                           body);
  }
  return body;
}

void lets(bench::Trial& trial, int count, bool all_live) {
  pleach::Factory nodes;
  const Term a = nested_lets(nodes, 0, count, all_live);
  const Term b = nested_lets(nodes, count, count, all_live);
  const bench::PeakMemory peak;
  trial.time(1, [&] {
    bench::require(structural_hash(a) == structural_hash(b) && structural_equal(a, b),
                   "renamed lets are equal");
  });
  trial.weigh(peak.bytes(), 1);
}

// Each level has the one below twice, once with one more variable bound anew, so the sum at the
// bottom is bound in 2^levels ways.
Term rebinding_tower(pleach::Factory& nodes, int levels) {
  std::vector<pleach::Ref<Var>> names{nodes.make<Var>(0)};
  Term term = names.back();
  for (int i = 1; i <= levels; ++i) {
    term = nodes.make<Pair>(term, names.emplace_back(nodes.make<Var>(i)));
  }
  for (std::size_t i = 0; i + 1 != names.size(); ++i) {
    const Term rebound = nodes.make<Let>(names[i], nodes.make<Var>(-1), term);
    term = nodes.make<Pair>(names[i], nodes.make<Pair>(rebound, term));
  }
  return nodes.make<Fn>(names, term);
}

void add_tangled(const std::string& name, void (*operation)(const Term&)) {
  const std::string full = "structure/tangled/" + name;
  bench::add(full, [=](bench::Trial& trial) {
    pleach::Factory nodes;
    const Term tower = rebinding_tower(nodes, 1000);
    trial.time(1'000'000, [&] { operation(tower); });  // So "ns" counts milliseconds.
  });
  bench::report("1,000 levels of rebinding, " + name + ": ms", "ns", full, "", {.at_most = 1000});
}

const bench::Suite suite{[] {
  add_tangled("hash", [](const Term& tower) { benchmark::DoNotOptimize(structural_hash(tower)); });
  add_tangled("free_variables", [](const Term& tower) {
    bench::require(free_variables(tower).size() == 1, "one variable is free");
  });
  add_tangled("digest_2", [](const Term& tower) { digest(tower, {}, {.version = 2}); });
  add_tangled("digest_1_refused", [](const Term& tower) {
    try {
      digest(tower);
      bench::require(false, "version 1 refuses the tower");
    } catch (const pleach::LimitError&) {
    }
  });

  bench::add("structure/plain/small", [](bench::Trial& trial) { plain(trial, 16); });
  bench::add("structure/plain/large", [](bench::Trial& trial) { plain(trial, tree_leaves); });
  bench::report("structure, no binders: cost of 2^18 leaves over that of 16", "ns",
                "structure/plain/large", "structure/plain/small", {.at_most = 2});

  bench::add("structure/tree/from_nothing", tree_from_nothing);
  bench::add("structure/tree/edited", tree_edited);
  bench::report("structure, edit and hash: times as fast as from nothing", "ns",
                "structure/tree/from_nothing", "structure/tree/edited", {.at_least = 1000});

  bench::add("structure/strip/first", strip_first);
  bench::add("structure/strip/edited", strip_edited);
  bench::report("structure, replace_at and strip: times as fast as the first strip", "ns",
                "structure/strip/first", "structure/strip/edited", {.at_least = 1000});

  for (const bool all_live : {false, true}) {
    const std::string name = all_live ? "structure/lets_all_live" : "structure/lets";
    bench::add(name + "/small", [=](bench::Trial& trial) { lets(trial, 100'000, all_live); });
    bench::add(name + "/large", [=](bench::Trial& trial) { lets(trial, 1'000'000, all_live); });
    bench::report(name + ": time for ten times the size", "ns", name + "/large", name + "/small",
                  {.at_most = 15});
    bench::report(name + ": memory for ten times the size", "bytes", name + "/large",
                  name + "/small", {.at_most = 15});
  }
}};

}  // namespace structure

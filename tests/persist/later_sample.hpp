// Two later versions of the types in sample.hpp, which load its files.
#pragma once

#include "sample.hpp"

// Each struct has gained a field, and all that was saved is kept.
namespace grown {

using sample::Var;
using Expr = pleach::Ref<Var, struct Fn, struct Data>;

enum class Colour { blue, red = -3, green = 100 };
PLEACH_ENUM(Colour, blue, red, green);

struct Tree {
  int rings = 5;
  std::vector<Tree> limbs;
};
PLEACH_FIELDS(Tree, rings, limbs);
PLEACH_ADDED(Tree, rings);
PLEACH_RENAMED(Tree, limbs, "branches");

struct Fn {
  std::vector<pleach::Ref<Var>> params;
  Expr body;
  pleach::Ref<> origin{};
  std::string note = "new";
};
PLEACH_FIELDS(Fn, bind(params), body, ignore(origin), note);
PLEACH_NAME(Fn, "sample.Function");
PLEACH_ADDED(Fn, note);

struct Data {
  std::tuple<bool, char, Colour, std::int64_t, std::uint64_t> integers{};
  decltype(sample::Data::floats) floats{};
  decltype(sample::Data::choices) choices{};
  decltype(sample::Data::sequences) sequences{};
  std::unordered_map<std::string, Expr> children{};
  std::multiset<int> numbers{};
  std::shared_ptr<const Tree> tree{};
  std::vector<sample::Empty> empties{};
  pleach::Identity id{};
  pleach::Path path{};
  sample::Celsius leaf{};
};
PLEACH_FIELDS(Data, integers, floats, choices, sequences, children, numbers, tree, empties, id,
              path, leaf);
PLEACH_NAME(Data, "sample::Data");

}  // namespace grown

// The variables are gone, and so is each field but the last of `Data`.
namespace shrunk {

using Expr = pleach::Ref<struct Fn, struct Data>;

struct Fn {
  Expr body;
};
PLEACH_FIELDS(Fn, body);
PLEACH_NAME(Fn, "sample.Function");
PLEACH_REMOVED(Fn, "params");
PLEACH_REMOVED(Fn, "origin");

struct Data {
  sample::Celsius leaf{};
};
PLEACH_FIELDS(Data, leaf);
PLEACH_NAME(Data, "sample::Data");
PLEACH_REMOVED(Data, "integers");
PLEACH_REMOVED(Data, "floats");
PLEACH_REMOVED(Data, "choices");
PLEACH_REMOVED(Data, "sequences");
PLEACH_REMOVED(Data, "children");
PLEACH_REMOVED(Data, "numbers");
PLEACH_REMOVED(Data, "tree");
PLEACH_REMOVED(Data, "empties");
PLEACH_REMOVED(Data, "id");
PLEACH_REMOVED(Data, "path");

}  // namespace shrunk

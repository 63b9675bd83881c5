// Seeded random programs, each against a plain model of what it should do.

#include <pleach/detail/id_map.hpp>

#include <numeric>
#include <random>

#include "language.hpp"

using namespace calc;
using pleach::Factory;
using pleach::Path;
using pleach::Ref;

namespace {

class Random {
 public:
  explicit Random(unsigned seed) : bits_{seed} {}
  std::uint32_t below(std::size_t bound) { return static_cast<std::uint32_t>(bits_() % bound); }

 private:
  std::mt19937 bits_;
};

// Interning, as a map from contents to serial numbers that are never reused.
class Model {
 public:
  struct Content {
    std::uint32_t label;
    std::vector<int> children;
    auto operator<=>(const Content&) const = default;
  };

  int make(const Content& content) { return serials_.try_emplace(content, ++last_).first->second; }
  std::size_t size() const { return serials_.size(); }

  void collect(std::set<int> reached) {
    std::map<int, const Content*, std::greater<>> parents_first;
    for (const auto& [content, serial] : serials_) {
      parents_first[serial] = &content;
    }
    for (const auto& [serial, content] : parents_first) {
      if (reached.contains(serial)) {
        reached.insert(content->children.begin(), content->children.end());
      }
    }
    std::erase_if(serials_, [&](const auto& entry) { return !reached.contains(entry.second); });
  }

 private:
  std::map<Content, int> serials_;
  int last_ = 0;
};

void intern_against_model(unsigned seed, int steps) {
  CAPTURE(seed);
  Random random{seed};
  Factory nodes;
  Model model;
  std::vector<std::pair<Expr, int>> held(2 + random.below(60));
  const std::uint32_t labels = 1 + random.below(12);
  const std::uint32_t collect_every = 10 + random.below(1500);

  for (int step = 0; step != steps; ++step) {
    Model::Content content{random.below(labels), {}};
    Call call{std::to_string(content.label)};
    for (std::uint32_t count = random.below(4); count != 0; --count) {
      if (const auto& [child, serial] = held[random.below(held.size())]; child) {
        call.arguments.push_back(child);
        content.children.push_back(serial);
      }
    }
    const Expr node = nodes.make(std::move(call));
    const int serial = model.make(content);
    REQUIRE(std::all_of(held.begin(), held.end(), [&](const auto& other) {
      return (other.first == node) == (other.second == serial);
    }));
    held[random.below(held.size())] = {node, serial};
    held[random.below(held.size())] = {};

    if (random.below(collect_every) == 0) {
      std::set<int> roots{serial};
      for (const auto& entry : held) {
        roots.insert(entry.second);
      }
      nodes.collect();
      model.collect(roots);
    }
    REQUIRE(nodes.size() == model.size());
  }
}

Expr random_graph(Factory& nodes, Random& random) {
  const Ref<Var> x = nodes.make<Var>("x");
  std::vector<Expr> made{x, nodes.make<Num>(1)};
  const auto pick = [&] { return made[random.below(made.size())]; };
  for (int i = 0; i != 14; ++i) {
    const std::array<Expr, 3> choices{nodes.make(Add{pick(), made.back()}),
                                      nodes.make(Let{x, pick(), pick()}),
                                      nodes.make(Call{"f", {pick(), pick(), pick()}, pick()})};
    made.push_back(choices[random.below(choices.size())]);
  }
  return made.back();
}

using Places = std::vector<std::pair<Path, Ref<>>>;

Places naive_children(const Ref<>& node, const Path& path) {
  return match(
      node,
      [&](const Add& add) {
        return Places{{path.field("lhs"), add.lhs}, {path.field("rhs"), add.rhs}};
      },
      [&](const Let& let) {
        return Places{{path.field("value"), let.value},
                      {path.field("var"), let.var},
                      {path.field("body"), let.body}};
      },
      [&](const Call& call) {
        Places places;
        for (const Expr& argument : call.arguments) {
          places.emplace_back(path.field("arguments").index(places.size()), argument);
        }
        return places;
      },
      [](const Ref<>&) { return Places{}; });
}

void naive_walk(const Ref<>& node, const Path& path, Places& before, Nodes& after) {
  before.emplace_back(path, node);
  for (const auto& [place, child] : naive_children(node, path)) {
    naive_walk(child, place, before, after);
  }
  if (std::find(after.begin(), after.end(), node) == after.end()) {
    after.push_back(node);
  }
}

}  // namespace

TEST_CASE("interning agrees with a map of contents, through drops and collections") {
  for (unsigned seed = 0; seed != 12; ++seed) {
    intern_against_model(seed, 3000);
  }
}

TEST_CASE("interning agrees with a map of contents, for many more seeds", "[.long]") {
  for (unsigned seed = 100; seed != 500; ++seed) {
    intern_against_model(seed, 20'000);
  }
}

TEST_CASE("children, post_order, cursors and paths agree with plain recursion") {
  // One factory for all, so that the order of ids has nothing to do with the order of a walk.
  Factory nodes;
  for (unsigned seed = 0; seed != 60; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const Expr root = random_graph(nodes, random);
    nodes.collect();
    Places pre_order;
    Nodes expected;
    naive_walk(root, {}, pre_order, expected);
    REQUIRE(listed(post_order(root)) == expected);

    pleach::Cursor cursor{root};
    for (const auto& place : pre_order) {
      REQUIRE(cursor.path() == place.first);
      REQUIRE(cursor.node() == place.second);
      REQUIRE(at(root, place.first) == place.second);
      REQUIRE(std::ranges::equal(children(place.second), naive_children(place.second, {}), {}, {},
                                 &Places::value_type::second));
      REQUIRE(cursor.next() == (&place != &pre_order.back()));
    }
  }
}

TEST_CASE("a table of ids agrees with a map, however its tags cluster") {
  using pleach::detail::Id;
  for (const std::uint32_t spread : {0U, 1U, 0x00fffffdU, 0x9e3779b1U}) {
    CAPTURE(spread);
    Random random{spread};
    pleach::detail::IdTable table;
    std::map<Id, std::uint32_t> tags;
    for (int step = 0; step != 5000; ++step) {
      const Id id = 1 + random.below(400);
      const std::uint32_t tag = ~(id / 2 * spread);  // Small ones wrap around the table's end.
      const Id found = table.find(tag, [&](Id other) { return other == id; });
      REQUIRE(found == (tags.contains(id) ? id : 0));
      if (found != 0) {
        table.erase(tag, id);
        tags.erase(id);
      } else {
        table.make_room();
        table.insert(tag, id);
        tags[id] = tag;
      }
    }
    std::map<Id, std::uint32_t> entries;
    table.for_each([&](std::uint32_t tag, Id id) { entries[id] = tag; });
    CHECK(entries == tags);
    CHECK(table.size() == tags.size());
  }
}

TEST_CASE("a map and a set of ids agree with a map, for dense and sparse keys") {
  for (const std::uint32_t range : {100U, 5000U, 50'000U, 0xffffffffU}) {
    CAPTURE(range);
    Random random{range};
    pleach::detail::IdMap map;
    pleach::detail::IdSet set;
    std::map<std::uint32_t, pleach::detail::Id> model;
    for (pleach::detail::Id id = 1; id != 5000; ++id) {
      const std::uint32_t key = random.below(id % 2 == 0 ? range : id);
      const auto [entry, added] = model.emplace(key, id);
      REQUIRE(map.find(key) == (added ? 0 : entry->second));
      REQUIRE(set.insert(key) == added);
      if (added) {
        map.make_room(key);
        map.insert(key, id);
      }
    }
    CHECK(std::all_of(model.begin(), model.end(),
                      [&](const auto& entry) { return map.find(entry.first) == entry.second; }));
  }
}

TEST_CASE("SipHash gives the reference values") {
  // The key is the bytes 0 to 15, and each message counts up from 0 to its length.
  const std::map<std::size_t, std::string> expected{
      {0, "a3817f04ba25a8e66df67214c7550293"},  {1, "da87c1d86b99af44347659119b22fc45"},
      {7, "a1f1ebbed8dbc153c0b84aa61ff08239"},  {8, "3b62a9ba6258f5610f83e264f31497b4"},
      {9, "264499060ad9baabc47f8b02bb6d71ed"},  {15, "5493e99933b0a8117e08ec0f97cfc3d9"},
      {16, "6ee2a4ca67b054bbfd3315bf85230577"}, {63, "5150d1772f50834a503e069a973fbd7c"}};
  for (const auto& entry : expected) {
    std::string message(entry.first, '\0');
    std::iota(message.begin(), message.end(), '\0');
    std::string hex;
    for (std::uint64_t word :
         pleach::detail::siphash({0x0706050403020100, 0x0f0e0d0c0b0a0908}, message)) {
      for (int byte = 0; byte != 8; ++byte, word >>= 8U) {
        hex += {"0123456789abcdef"[word >> 4U & 15U], "0123456789abcdef"[word & 15U]};
      }
    }
    CHECK(hex == entry.second);
  }
}

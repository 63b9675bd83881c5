// Text, pictures, uses and problems: by example, against naive oracles, and at scale.
#include <pleach/inspect.hpp>

#include "structure/oracle.hpp"
#include "support/small_stack.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <unordered_set>

using namespace lambda;
using Catch::Matchers::ContainsSubstring;
using pleach::Path;
using pleach::Problem;
using pleach::Ref;
using pleach::test::scaled;
using Paths = std::vector<Path>;
using Problems = std::vector<Problem>;

namespace {

// clang-format off
struct Table { std::map<std::string, Term> rows; std::vector<int> data{}; Term origin{}; };
struct Nest { std::vector<Nest> inner{}; std::optional<Term> term{}; };
struct Veiled { Term hidden, seen; };
// clang-format on

int nothing(const Term&) { return 0; }

PLEACH_FIELDS(Table, data, rows, ignore(origin));
PLEACH_FIELDS(Nest, inner, term);
PLEACH_FIELDS(Veiled, compare_as(hidden, nothing), seen);

std::size_t occurrences(std::string_view text, std::string_view part) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) {
    ++count;
  }
  return count;
}

Term doubled(const Writer& w, Term term, int levels) {
  for (int i = 0; i != levels; ++i) {
    term = w.sub(term, term);
  }
  return term;
}

Term seeded_term(const Writer& w, unsigned seed) {
  return random_term(w, {seed, seed * 7, 3 + static_cast<int>(seed % 14)});
}

// The root's line of `graph_text`, with each name replaced by what it stands for.
std::string expanded(const std::string& text) {
  std::vector<std::string> named;
  std::istringstream lines{text};
  for (std::string line; std::getline(lines, line);) {
    std::istringstream rest{line.substr(line.find('=') + 2)};
    std::string whole;
    for (std::string part; std::getline(rest, part, '%');) {
      whole += part;
      if (std::size_t name = 0; rest >> name) {
        whole += named.at(name);
      }
    }
    named.push_back(std::move(whole));
  }
  return named.back();
}

// The first unbound place of each name, by recursion over the term as a tree.
class NaiveUnbound {
 public:
  NaiveUnbound(const Term& root, std::set<std::string> allowed) : known_{std::move(allowed)} {
    visit(root, {});
  }

  Paths places;

 private:
  enum class Role { use, bind, def };

  void visit(const Term& term, const Path& at, Role role = Role::use) {
    pleach::match(
        term, [&](const Var& n) { occurrence(n, at, role); },
        [&](const Op& n) { each(n.operands, at.field("operands")); },
        [&](const Fn& n) {
          scoped([&] {
            each(n.params, at.field("params"), Role::bind);
            visit(n.body, at.field("body"));
          });
        },
        [&](const Let& n) {
          visit(n.value, at.field("value"));
          scoped([&] {
            visit(n.var, at.field("var"), Role::bind);
            visit(n.body, at.field("body"));
          });
        },
        [&](const Block& n) { scoped([&] { each(n.statements, at.field("statements")); }); },
        [&](const Assign& n) {
          visit(n.value, at.field("value"));
          visit(n.var, at.field("var"), Role::def);
        },
        [&](const Declare& n) {
          visit(n.value, at.field("value"));
          visit(n.var, at.field("var"), open_ != 0 ? Role::bind : Role::use);
        },
        [&](const Dim& n) { visit(n.var, at.field("var"), Role::def); },
        [&](const Loop& n) {
          visit(n.stop, at.field("stop"));
          scoped([&] {
            visit(n.index, at.field("index"), Role::bind);
            visit(n.body, at.field("body"));
          });
          each(n.results, at.field("results"), Role::def);
        },
        [&](const Probe& n) { each(n.parts, at.field("parts")); }, [](const Ref<Num, Draw>&) {});
  }

  void occurrence(const Var& var, const Path& at, Role role) {
    if (var.type) {
      visit(*var.type, at.field("type"));
    }
    const bool is_bound = std::count(bound_.begin(), bound_.end(), var.name) != 0;
    if (role == Role::bind || (role == Role::def && open_ != 0 && !is_bound)) {
      bound_.push_back(var.name);
    } else if (!is_bound && known_.insert(var.name).second) {
      places.push_back(at);
    }
  }

  template <class List>
  void each(const List& terms, const Path& at, Role role = Role::use) {
    for (std::size_t i = 0; i != terms.size(); ++i) {
      visit(terms[i], at.index(i), role);
    }
  }

  void scoped(const std::function<void()>& body) {
    const std::size_t outer = bound_.size();
    ++open_;
    body();
    --open_;
    bound_.resize(outer);
  }

  std::set<std::string> known_;
  std::vector<std::string> bound_;
  int open_ = 0;
};

Paths paths_of(const Problems& problems) {
  Paths paths;
  for (const Problem& problem : problems) {
    paths.push_back(problem.path);
  }
  return paths;
}

// The text of each line that Graphviz draws, still escaped as XML.
std::set<std::string> drawn_lines(const std::string& dot) {
  const auto file = std::filesystem::temp_directory_path() /
                    ("pleach-inspect-" + std::to_string(getpid()) + ".svg");
  FILE* const pipe = popen(("dot -Tsvg -o '" + file.string() + "'").c_str(), "w");
  REQUIRE(pipe != nullptr);
  std::fputs(dot.c_str(), pipe);
  const int status = pclose(pipe);
  std::set<std::string> lines;
  std::ifstream svg{file};
  for (std::string line; std::getline(svg, line);) {
    if (line.starts_with("<text")) {
      const std::size_t begin = line.find('>') + 1;
      lines.insert(line.substr(begin, line.rfind('<') - begin));
    }
  }
  std::filesystem::remove(file);
  REQUIRE(status == 0);
  return lines;
}

}  // namespace

TEST_CASE("Text names a shared node once, and writes a small unshared one in place") {
  const Writer w;
  const Term shared = w.sub(w.num(1), w.num(2));
  CHECK(graph_text(w.block({shared, w.num(3), shared})) ==
        "%0 = Op{name: \"-\", operands: [Num{value: 1}, Num{value: 2}]}\n"
        "%1 = Block{statements: [%0, Num{value: 3}, %0]}\n");
  CHECK(graph_text(w.num(1)) == "%0 = Num{value: 1}\n");
}

TEST_CASE("A noted or highlighted node has a line of its own") {
  const Writer w;
  const Writer elsewhere;
  const Term root = w.block({w.num(1), w.num(2), w.num(3)});
  const pleach::Display display{
      .note = [&](const Ref<>& node) { return node == w.num(1) ? "one\nline" : ""; },
      .highlight = {w.num(2), w.num(4), nullptr, elsewhere.num(1)}};
  CHECK(graph_text(root, display) ==
        "  %0 = Num{value: 1}  // one\\nline\n"
        "* %1 = Num{value: 2}\n"
        "  %2 = Block{statements: [%0, %1, Num{value: 3}]}\n");
  CHECK(occurrences(graphviz(root, display), "penwidth") == 1);
}

TEST_CASE("Text cuts long values and leaves out ignored fields, but drops no child") {
  const Writer w;
  const std::string text = graph_text(w.nodes.make(
      Table{{{std::string(9999, 'k'), w.num(1)}}, std::vector<int>(100'000), w.num(2)}));
  CHECK(text.size() < 250);
  CHECK(text.ends_with("kkk...: Num{value: 1}}}\n"));

  CHECK(occurrences(graph_text(w.all_of(w.many("v", 5000))), "Var{") == 5000);

  Nest nest{.term = w.num(7)};
  for (int i = 0; i != 50; ++i) {
    nest = Nest{{nest}};
  }
  CHECK_THAT(graph_text(w.nodes.make(nest)), ContainsSubstring("Num{value: 7}"));
}

TEST_CASE("Text with its names expanded is the whole tree, in any factory") {
  for (unsigned seed = 0; seed != 100; ++seed) {
    CAPTURE(seed);
    const Writer w;
    const Writer busy;
    seeded_term(busy, seed + 1);
    const Term term = seeded_term(w, seed);
    pleach::detail::Printer tree;
    tree.hides_ignored = true;
    pleach::detail::print(tree, term);
    const std::string text = graph_text(term);
    const std::string as_tree = std::move(tree).finish();
    REQUIRE(expanded(text) == as_tree);
    REQUIRE(occurrences(text, "{") == post_order(term).size());
    REQUIRE(text == graph_text(seeded_term(busy, seed)));
    REQUIRE(graphviz(term) == graphviz(seeded_term(busy, seed)));
  }
}

TEST_CASE("A picture has a box for each node, and an arrow for each field") {
  const Writer w;
  const std::string dot = graphviz(w.sub(w.x, w.x));
  CHECK(dot.substr(dot.find("  n1 ")) ==
        "  n1 [label=<<b>Var</b><br/>name: &quot;x&quot;>]\n"
        "  n0 [label=<<b>Op</b><br/>name: &quot;-&quot;>]\n"
        "  n0 -> n1 [label=< operands[0]>]\n"
        "  n0 -> n1 [label=< operands[1]>]\n"
        "}\n");
}

TEST_CASE("Graphviz draws users' strings as text", "[.dot]") {
  const Writer w;
  const std::string text = "\"<b>&lt;&#65;&\\N\\G\\l\n\xff\xef\xbf\xbf{|}]]>\\";
  const auto root = w.nodes.make(Table{{{text, w.op(text)}}});
  const auto lines = drawn_lines(graphviz(root, {.note = [&](const Ref<>&) { return text; }}));

  const std::string note = R"(&quot;&lt;b&gt;&amp;lt;&amp;#65;&amp;\N\G\l\n\xff\uffff{|}]]&gt;\)";
  const std::string quoted =
      R"(&quot;\&quot;&lt;b&gt;&amp;lt;&amp;#65;&amp;\\N\\G\\l\n\xff\uffff{|}]]&gt;\\&quot;)";
  CHECK(lines == std::set<std::string>{"Table", "Op", "data: []", "rows: {" + quoted + ": _}",
                                       " rows[" + quoted + "]", "name: " + quoted, note});
}

TEST_CASE("Graphviz draws a label in place of a node's fields", "[.dot]") {
  const Writer w;
  const auto label = [&](const Ref<>& node) {
    return node == w.num(1) ? std::vector<std::string>{"<one>", "1"} : std::vector<std::string>{};
  };
  CHECK(drawn_lines(graphviz(w.num(1), {.label = label})) ==
        std::set<std::string>{"&lt;one&gt;", "1"});
  CHECK(drawn_lines(graphviz(w.num(2), {.label = label})) ==
        std::set<std::string>{"Num", "value: 2"});
}

TEST_CASE("Graphviz draws a graph with huge strings", "[.dot]") {
  const Writer w;
  const std::string huge(100'000, '&');
  const auto root = w.nodes.make(Table{{{huge, w.op(huge)}}});
  CHECK(drawn_lines(graphviz(root, {.note = [&](const Ref<>&) { return huge; }})).size() == 7);
}

TEST_CASE("Uses are edges, and paths are ways from the root") {
  const Writer w;
  const Term difference = w.sub(w.x, w.x);
  const Term root = w.let(w.y, difference, difference);
  const pleach::Uses uses{root};
  CHECK(uses.of(difference) ==
        std::vector<pleach::Use>{{root, Path{"value"}}, {root, Path{"body"}}});
  CHECK(uses.count(w.x) == 2);
  CHECK(uses.paths(w.x, 3) ==
        Paths{Path{"value.operands[0]"}, Path{"value.operands[1]"}, Path{"body.operands[0]"}});
  CHECK(uses.paths(w.x, 0).empty());
  CHECK(uses.count(root) == 0);
  CHECK(uses.paths(root, 5) == Paths{Path{}});
}

TEST_CASE("A node outside the graph has no uses and no paths") {
  const Writer w;
  const Writer elsewhere;
  const pleach::Uses uses{w.nodes.make(Table{{{"a", w.x}}, {}, w.y})};
  CHECK(uses.first_path(w.x) == Path{"rows"}.key("a"));
  for (const Ref<>& node : std::vector<Ref<>>{w.y, w.z, elsewhere.x, nullptr}) {
    CHECK_FALSE(uses.contains(node));
    CHECK(uses.count(node) == 0);
    CHECK(uses.of(node).empty());
    CHECK(uses.paths(node, 1).empty());
    CHECK_THROWS_WITH(uses.first_path(node), ContainsSubstring("not under this root"));
  }
}

TEST_CASE("The use index agrees with a cursor over random terms") {
  for (unsigned seed = 0; seed != 100; ++seed) {
    CAPTURE(seed);
    const Writer w;
    const Term term = seeded_term(w, seed);
    std::unordered_map<Ref<>, Paths> places;
    pleach::Cursor cursor{term};
    do {
      places[cursor.node()].push_back(cursor.path());
    } while (cursor.next());
    std::unordered_multiset<Ref<>> edges;
    for (const Ref<>& node : post_order(term)) {
      const pleach::NodeView below = children(node);
      edges.insert(below.begin(), below.end());
    }

    const pleach::Uses uses{term};
    for (const auto& [node, paths] : places) {
      REQUIRE(uses.paths(node, paths.size() + 1) == paths);
      REQUIRE(uses.first_path(node) == paths.front());
      REQUIRE(uses.count(node) == edges.count(node));
      std::set<Path> distinct;
      for (const pleach::Use& use : uses.of(node)) {
        REQUIRE(at(use.user, use.field) == node);
        distinct.insert(uses.first_path(use.user) / use.field);
      }
      REQUIRE(distinct.size() == edges.count(node));
    }
  }
}

TEST_CASE("A verifier checks each distinct node once, and reports every problem") {
  const Writer w;
  int numbers = 0;
  pleach::Verifier verify;
  verify
      .add([&](const Num& num) -> std::string {
        ++numbers;
        return num.value < 0 ? "negative" : "";
      })
      .add([](const Ref<Op, Block>& node) -> std::optional<std::string> {
        return children(node).empty() ? std::optional{"empty"} : std::nullopt;
      })
      .add([](const Block&) {
        return Problems{{Path{"statements"}.index(3), "unreachable"}};
      });
  const Term root = w.tuple({w.block({w.num(1), w.num(-1), w.num(-1), w.op("f")}), w.x});
  CHECK(verify(root) ==
        Problems{{Path{"operands[0].statements[1]"}, "negative"},
                 {Path{"operands[0].statements[3]"}, "empty"},
                 {Path{"operands[0].statements[3]"}, "unreachable"},
                 {Path{"operands[1]"}, R"(unbound variable Var{name: "x", type: none, line: 0})"}});
  CHECK(numbers == 2);
}

TEST_CASE("Requiring a sound graph does nothing, and any other throws its problems") {
  const Writer w;
  pleach::Verifier verify;
  verify.add([&](const Ref<>& node) -> std::string { return pleach::is<Op>(node) ? "a\nb" : ""; });
  CHECK_NOTHROW(verify.require(w.fn({w.x}, w.x)));
  CHECK_THROWS_AS(verify.require(w.x), pleach::Error);
  CHECK_THROWS_WITH(verify.require(w.tuple({w.op("f")})),
                    "the graph has 2 problems:\n"
                    "  at operands[0]: a\\nb\n"
                    "  at the root: a\\nb");
}

TEST_CASE("A shared variable is reported where it is unbound, and not where it is first met") {
  const Writer w;
  const pleach::Verifier verify;
  const Term body = w.sub(w.num(1), w.x);
  CHECK(paths_of(verify(w.tuple({w.fn({w.x}, body), body, w.x}))) ==
        Paths{Path{"operands[1].operands[1]"}});
  CHECK(paths_of(verify(w.assign(w.x, w.num(1)))) == Paths{Path{"var"}});
  CHECK(paths_of(verify(w.nodes.make(Veiled{w.y, w.x}))) == Paths{Path{"seen"}});
}

TEST_CASE("Variables may be allowed to be free, by name or all at once") {
  const Writer w;
  const Term root = w.sub(w.var("x", w.num(1)), w.y);
  CHECK(paths_of(pleach::Verifier{}.allow_free(w.x)(root)) == Paths{Path{"operands[1]"}});
  CHECK(pleach::Verifier{}.allow_all_free()(root).empty());
  CHECK_THROWS_WITH(pleach::Verifier{}.allow_free(root), ContainsSubstring("variable(name)"));
}

TEST_CASE("Unbound variables in random terms are where a naive walk finds them") {
  std::size_t found = 0;
  for (unsigned seed = 0; seed != scaled(600); ++seed) {
    CAPTURE(seed);
    const Writer w;
    const Term term = seeded_term(w, seed);
    // Met first with its variables bound, so that a result wrongly reused would hide them.
    const Term root = w.tuple({w.fn({w.a, w.b}, term), w.block({term, term}), term});
    for (const Term& subject : {term, root}) {
      const Paths places = paths_of(pleach::Verifier{}(subject));
      REQUIRE(places == NaiveUnbound{subject, {}}.places);
      REQUIRE(places.size() == free_variables(subject).size());
      REQUIRE(paths_of(pleach::Verifier{}.allow_free(w.a)(subject)) ==
              NaiveUnbound{subject, {"a"}}.places);
      found += places.size();
    }
  }
  CHECK(found > scaled(1200));
}

TEST_CASE("A null root throws") {
  CHECK_THROWS_AS(pleach::graph_text(nullptr), pleach::Error);
  CHECK_THROWS_AS(pleach::graphviz(nullptr), pleach::Error);
  CHECK_THROWS_AS(pleach::Uses{nullptr}, pleach::Error);
  CHECK_THROWS_AS(pleach::Verifier{}(nullptr), pleach::Error);
}

TEST_CASE("A doubling graph costs its nodes, not its paths") {
  const Writer w;
  const Term tower = doubled(w, w.x, 64);
  CHECK(occurrences(graph_text(tower), "\n") == 65);
  CHECK(occurrences(graphviz(tower), "->") == 128);
  CHECK(pleach::Uses{tower}.paths(w.x, 100).size() == 100);
  CHECK(pleach::Uses{w.sub(tower, w.y)}.paths(w.y, 100) == Paths{Path{"operands[1]"}});

  const Variables many = w.many("v");
  const Term wide = doubled(w, w.all_of(many), 64);
  CHECK(pleach::Verifier{}(w.sub(w.fn(many, wide), wide)).size() == many.size());

  Term scoped = w.assign(w.y, w.x);
  for (const Variable& variable : many) {
    scoped = w.sub(w.fn({variable}, scoped), w.block({scoped}));
  }
  CHECK(pleach::Verifier{}(scoped).size() == 1);

  // Every subset of the variables is bound along some path.
  Term subsets = w.all_of(many);
  for (const Variable& variable : many) {
    subsets = w.sub(w.fn({variable}, subsets), subsets);
  }
  CHECK(pleach::Verifier{}(subsets).size() == many.size());
}

TEST_CASE("A chain a million deep is an ordinary input") {
  constexpr std::size_t depth = pleach::test::is_sanitized ? 30'000 : 1'000'000;
  const Writer w;
  Term chain = w.y;
  for (std::size_t i = 0; i != depth; ++i) {
    chain = w.fn({w.x}, chain);
  }
  std::string text;
  Paths paths;
  Problems problems;
  pleach::test::on_small_stack([&] {
    text = graph_text(chain);
    paths = pleach::Uses{chain}.paths(w.y, 2);
    problems = pleach::Verifier{}(chain);
  });
  CHECK(occurrences(text, "Fn{") == depth);
  CHECK(text.size() < 50 * depth);
  REQUIRE(paths.size() == 1);
  CHECK(occurrences(paths[0].text(), "body") == depth);
  CHECK((paths_of(problems) == paths));
}

TEST_CASE("Requiring counts every problem, and lists only the first hundred") {
  const Writer w;
  Term sum = w.num(0);
  for (const Variable& variable : w.many("v", 5000)) {
    sum = w.sub(sum, variable);
  }
  CHECK_THROWS_WITH(pleach::Verifier{}.require(sum),
                    Catch::Matchers::ContainsSubstring("5000 problems") &&
                        Catch::Matchers::ContainsSubstring("\"v99\"") &&
                        !Catch::Matchers::ContainsSubstring("\"v100\""));
}

namespace {

using Spelling = pleach::InfixSpelling;

// From loose to tight: `?:`, `<`, `-`, `^`, the sign `~`, and `[]`.
Spelling spell(const Term& term) {
  const auto op = pleach::as<Op>(term);
  if (!op) {
    return Spelling::atom(pleach::cast<Var>(term)->name);
  }
  const Terms& parts = op->operands;
  switch (op->name[0]) {
    case '?':
      return {0, {{parts[0], 1}, " ? ", parts[1], " : ", parts[2]}};
    case '<':
      return Spelling::neither(parts[0], "<", parts[1], 1);
    case '-':
      return Spelling::left(parts[0], "-", parts[1], 2);
    case '^':
      return Spelling::right(parts[0], "^", parts[1], 3);
    case '~':
      return Spelling::prefix("~", parts[0], 4);
    case '[':
      return {5, {{parts[0], 5}, "[", parts[1], "]"}};
    default:
      return Spelling::call(op->name, parts);
  }
}

// Reads the names, `<`, `-`, `^`, `~` and `f` of that notation, by recursive descent.
class InfixReader {
 public:
  InfixReader(const Writer& w, std::string text) : w_{w}, text_{std::move(text)} {
    std::erase(text_, ' ');
  }

  // Null if text is left over.
  Term whole() {
    for (std::size_t end = 0; (end = text_.find(';', at_)) != std::string::npos; at_ = end + 1) {
      at_ = text_.find('=', at_) + 1;
      named_.push_back(comparison());
    }
    const Term term = comparison();
    return at_ == text_.size() && is_sound_ ? term : nullptr;
  }

 private:
  bool takes(char c) { return text_[at_] == c && (++at_, true); }

  Term comparison() {
    const Term a = difference();
    return takes('<') ? w_.op("<", {a, difference()}) : a;
  }
  Term difference() {
    Term a = power();
    while (takes('-')) {
      a = w_.sub(a, power());
    }
    return a;
  }
  Term power() {
    const Term a = takes('~') ? w_.op("~", {primary()}) : primary();
    return takes('^') ? w_.op("^", {a, power()}) : a;
  }
  Term primary() {
    if (takes('%')) {
      return named_.at(static_cast<std::size_t>(text_[at_++] - '1'));
    }
    const bool is_call = takes('f');
    if (!takes('(')) {
      return w_.var(text_[at_] != '\0' ? text_.substr(at_++, 1) : "");
    }
    Terms parts{comparison()};
    while (takes(',')) {
      parts.push_back(comparison());
    }
    is_sound_ = takes(')') && is_sound_;
    return is_call ? w_.op("f", parts) : parts[0];
  }

  const Writer& w_;
  std::string text_;
  std::size_t at_ = 0;
  bool is_sound_ = true;
  Terms named_;
};

}  // namespace

TEST_CASE_METHOD(Writer, "infix text has the parentheses that precedence and associativity need") {
  const auto text = [](const Term& term) { return infix_text(term, spell); };
  CHECK(text(sub(sub(x, y), sub(y, z))) == "x - y - (y - z)");
  CHECK(text(op("^", {op("^", {x, y}), op("^", {y, z})})) == "(x ^ y) ^ y ^ z");
  CHECK(text(op("<", {op("<", {x, y}), sub(y, z)})) == "(x < y) < y - z");
  CHECK(text(op("~", {op("~", {op("[", {sub(x, y), sub(y, z)})})})) == "~(~(x - y)[y - z])");
  CHECK(text(sub(op("?", {x, sub(x, y), op("f")}), op("f", {x, y}))) ==
        "(x ? x - y : f()) - f(x, y)");
}

TEST_CASE_METHOD(Writer, "random infix text reads back, and not without any pair of parentheses") {
  std::mt19937 random{1};
  int with_names = 0;
  for (unsigned round = 0; round != scaled(300); ++round) {
    Terms pool{x, y, z};
    const auto any = [&] { return pool[pool.size() - 1 - random() % 3]; };
    for (int i = 0; i != 9; ++i) {
      const std::string name(1, "<--^^~f"[random() % 7]);
      pool.push_back(op(name, name == "~" ? Terms{any()} : Terms{any(), any()}));
    }
    const std::string text = infix_text(pool.back(), spell);
    CAPTURE(text);
    REQUIRE(InfixReader{*this, text}.whole() == pool.back());
    with_names += text.starts_with('%') ? 1 : 0;

    std::vector<std::size_t> opened;
    for (std::size_t at = 0; at != text.size(); ++at) {
      if (text[at] == '(') {
        opened.push_back(at);
      } else if (text[at] == ')') {
        std::string fewer = text;
        fewer[at] = fewer[opened.back()] = ' ';
        opened.pop_back();
        REQUIRE(InfixReader{*this, fewer}.whole() != pool.back());
      }
    }
  }
  CHECK(with_names > 0);
}

TEST_CASE_METHOD(Writer, "infix text names a shared part of over 16 nodes, and spells each once") {
  std::size_t calls = 0;
  const auto counted = [&](const Term& term) { return ++calls, spell(term); };
  const std::string text = infix_text(doubled(*this, x, 64), counted);
  CHECK(calls == 65);
  CHECK(text.ends_with("; %60 = %59 - %59; %60 - %60"));

  CHECK(!infix_text(doubled(*this, op("f", Terms(15, x)), 1), spell).starts_with('%'));
  CHECK(infix_text(doubled(*this, op("f", Terms(16, x)), 1), spell).ends_with("x); %1 - %1"));

  // A child that no spelling has is neither visited nor named.
  calls = 0;
  CHECK(infix_text(sub(var("v", doubled(*this, x, 64)), y), counted) == "v - y");
  CHECK(calls == 3);
}

TEST_CASE_METHOD(Writer, "infix text takes a chain a million deep on a small stack") {
  constexpr std::size_t depth = scaled(1'000'000);
  Term chain = x;
  for (std::size_t i = 0; i != depth; ++i) {
    chain = nodes.make(Let{x, x, chain});
  }
  const auto nested = [](const Term& term) {
    const auto let = pleach::as<Let>(term);
    return let ? Spelling::prefix("~", let->body, 1) : Spelling::atom("x");
  };
  std::string text;
  pleach::test::on_small_stack([&] { text = infix_text(chain, nested); });
  CHECK(text.size() == 3 * depth - 1);
  CHECK(text.substr(2 * depth - 4, 5) == "~(~x)");
}

TEST_CASE_METHOD(Writer, "a spelling that cannot be written is an error") {
  const auto itself = [](const Ref<>& node) { return Spelling::call("f", {node}); };
  const auto hollow = [](const Ref<>&) { return Spelling::prefix("~", nullptr, 1); };
  CHECK_THROWS_WITH(infix_text(x, itself), ContainsSubstring("leads back to that node"));
  CHECK_THROWS_WITH(infix_text(x, hollow), ContainsSubstring("null"));
  CHECK_THROWS_WITH(infix_text(Term{}, spell), ContainsSubstring("null"));
  CHECK_THROWS_WITH(infix_text(nodes.make(Nest{}), spell), ContainsSubstring("found Nest"));
}

// Values that refer to memory which they do not own. The warning of them is tested in warnings/.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "support.hpp"

#include <any>
#include <list>
#include <span>

namespace pleach::test {
namespace {

using detail::holds_view;
using Text = std::string_view;

struct Token {
  int kind;
  Text text;
  friend bool operator==(const Token&, const Token&) = default;
};

struct Described {
  std::vector<std::optional<Text>> texts;
};
PLEACH_FIELDS(Described, texts);

template <class Member>
struct Around {
  std::string before;
  Member member;
};

template <class Member>
struct Tree {
  std::vector<Tree> children;
  Member member;
};

struct Derived : Token {
  int line;
};

struct Incomplete;

struct Name {
  template <std::convertible_to<Text> Given>
  Name(const Given& given) : text{given} {}  // NOLINT(bugprone-string-constructor)
  std::string text;
};

template <class... Ts>
constexpr bool all_seen =
    ((holds_view<Ts>() && holds_view<Around<Ts>>() && holds_view<Tree<Ts>>()) && ...);
template <class... Ts>
constexpr bool none_seen =
    !((holds_view<Ts>() || holds_view<Around<Ts>>() || holds_view<Tree<Ts>>()) || ...);

static_assert(all_seen<Text, const char*, const Incomplete*, std::span<const int>,
                       std::reference_wrapper<const int>, std::vector<int>::const_iterator, Token,
                       Described, Derived, Token[2], std::optional<Token>, std::variant<int, Text>,
                       std::list<Token>, std::map<int, Text>, std::shared_ptr<const Token>>);
static_assert(none_seen<int, int[100], int (*)(Text), std::string, std::any, Name, Ref<>,
                        std::function<int(Text)>, std::variant<int, std::string>,
                        std::optional<std::string>, std::shared_ptr<const Incomplete>,
                        std::unique_ptr<int>, Static<Text>, Static<Token>>);

// Counts the times that it is compared, each of which would read through its view.
struct Watched {
  Text text;
  static inline int comparisons = 0;

  [[maybe_unused]] friend bool operator==(const Watched& a, const Watched& b) {
    ++comparisons;
    return a.text == b.text;
  }
};

struct Source : Input<std::string()> {};
struct Given : Input<std::vector<Watched>()> {};

Watched first_word(Query& q) {
  const Text text = q.get<Source>();
  return {text.substr(0, text.find(' '))};
}
std::string shouted(Query& q) { return std::string{q.get<first_word>().text} + '!'; }

TEST_CASE("the engine never compares a value through a view that it can see") {
  Engine engine;
  for (const std::string word : {"one", "two", "two", "six"}) {
    engine.set<Source>(word + std::string(40 + engine.counters().runs, ' '));
    CHECK(engine.get<shouted>() == word + '!');
    engine.set<Given>({Watched{"text"}});
    CHECK(engine.audit().empty());
  }
  CHECK(Watched::comparisons == 0);
}

struct Count : Input<int()> {};

template <class Result>
Result parity(Query& q) {
  return q.get<Count>() % 2 == 0 ? "even" : "odd";
}
template <class Result>
std::string quoted(Query& q) {
  const Text text = q.get<parity<Result>>();
  return '"' + std::string{text} + '"';
}

// The runs after an edit that keeps the parity.
template <class Result>
std::uint64_t runs_for_same_text() {
  Engine engine;
  engine.set<Count>(1);
  CHECK(engine.get<quoted<Result>>() == "\"odd\"");
  engine.set<Count>(2);
  CHECK(engine.get<quoted<Result>>() == "\"even\"");
  engine.set<Count>(4);
  return work(engine, [&] { engine.get<quoted<Result>>(); }).runs;
}

TEST_CASE("a view of static text works, and stops a change if it is marked as static") {
  CHECK(runs_for_same_text<Text>() == 2);
  CHECK(runs_for_same_text<Static<Text>>() == 1);
}

Static<Token> keyword(Query& q, Static<Text> text) { return Token{q.get<Count>() % 2, text}; }
int kind(Query& q) { return q.get<keyword>("if").value.kind; }

TEST_CASE("a static view is a key, and a static struct is compared") {
  Engine engine;
  engine.set<Count>(1);
  engine.get<kind>();
  Log log{engine};
  engine.set<Count>(3);
  CHECK(engine.get<kind>() == 1);
  CHECK(log.take() == Calls{R"(keyword("if"))"});
}

}  // namespace
}  // namespace pleach::test

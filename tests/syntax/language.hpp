// A language with a field of every kind. Text of it is under stored/, which must keep loading.
#pragma once

#include <pleach/syntax.hpp>

#include <chrono>
#include <fstream>

namespace lang {

using Expr = pleach::Ref<struct Num, struct Var, struct Op, struct Let, struct Block, struct Data>;

__extension__ using Huge = __int128;

enum class Colour : std::int8_t { red = -3, green = 100, none };
PLEACH_ENUM(Colour, red, green, none);
enum class Level : char { low, high };

// clang-format off
struct Span { int line = 7, column = 0; };
struct Tree { std::vector<Tree> branches; };
struct Num { double value; };
struct Var { std::string name; };
struct Op { char sign; Expr lhs, rhs; };
struct Let { Span span; pleach::Ref<Var> var; Expr value, body; pleach::Ref<> origin{}; };
struct Block { std::vector<Expr> items; };
// clang-format on
PLEACH_FIELDS(Span, line, column);
PLEACH_FIELDS(Tree, branches);
PLEACH_FIELDS(Num, value);
PLEACH_FIELDS(Var, variable(name));
PLEACH_FIELDS(Op, sign, lhs, rhs);
PLEACH_FIELDS(Let, ignore(span), value, bind(var), body, ignore(origin));
PLEACH_FIELDS(Block, items);
PLEACH_NAME(Block, "lang.Sequence");

// Most of these alternatives look like another.
using Choice = std::variant<std::monostate, std::int8_t, std::int64_t, float, double, Colour, Level,
                            pleach::Path, std::string, pleach::Ref<Num>, Expr, Num,
                            std::optional<std::variant<int, unsigned, std::monostate>>,
                            std::set<int>, std::map<int, bool>>;

struct Data {
  std::tuple<bool, char, Level, std::int64_t, std::uint64_t, Huge> integers{};
  std::tuple<float, std::complex<double>, long double, std::vector<double>> floats{};
  std::vector<Choice> choices{};
  std::optional<std::optional<Colour>> maybe{};
  std::pair<std::vector<bool>, std::array<std::byte, 2>> sequences{};
  std::unordered_map<std::string, Expr> children{};
  std::shared_ptr<const Tree> tree{};
  std::vector<std::tuple<>> empties{};
  pleach::Identity id{};
  std::chrono::seconds time{};
};
PLEACH_FIELDS(Data, integers, floats, choices, maybe, sequences, children, tree, empties, id, time);
PLEACH_ADDED(Data, integers);
PLEACH_ADDED(Data, floats);
PLEACH_ADDED(Data, choices);
PLEACH_ADDED(Data, maybe);
PLEACH_ADDED(Data, sequences);
PLEACH_ADDED(Data, children);
PLEACH_ADDED(Data, tree);
PLEACH_ADDED(Data, empties);
PLEACH_ADDED(Data, id);
PLEACH_ADDED(Data, time);
PLEACH_RENAMED(Data, maybe, "perhaps");
PLEACH_REMOVED(Data, "gone");

PLEACH_EXTERN_NODE(Num, Var, Op, Let, Block, Data);

Expr parse(pleach::Factory& nodes, std::string_view text);

// Whether the text loads. Aborts if what it gives does not come back from saving it again, or if
// the error is not one printable line with a place.
bool try_to_load(std::string_view text);

inline std::string stored(const std::string& name) {
  std::ifstream file{"stored/" + name, std::ios::binary};
  return {std::istreambuf_iterator<char>{file}, {}};
}

}  // namespace lang

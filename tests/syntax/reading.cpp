#include <pleach/inspect/text.hpp>

#include "language.hpp"
#include "support/catch.hpp"

#include <random>

using namespace lang;
using Catch::Matchers::ContainsSubstring;
using pleach::Factory, pleach::load_text, pleach::Ref;

namespace {

std::string error_in(std::string_view text) {
  Factory nodes;
  try {
    parse(nodes, text);
  } catch (const pleach::Error& error) {
    return std::string{error.what()}.substr(std::strlen("cannot load the text: "));
  }
  return "no error";
}

template <class T>
struct Box {
  T value;
};
template <class T>
constexpr auto pleach_fields(std::type_identity<Box<T>>) {
  return pleach::describe(pleach::field("the value", &Box<T>::value));
}

}  // namespace

TEST_CASE("names of fields, spacing, comments and trailing commas are optional") {
  Factory nodes;
  const auto x = nodes.make<Var>("x");
  const Expr sum = nodes.make<Op>('+', x, nodes.make<Num>(1));
  for (const std::string_view text : {
           R"(Op{sign: '+', lhs: Var{name: "x"}, rhs: Num{value: 1.0}})",
           R"(Op{'+',Var{"x"},Num{1}})",
           R"(Op { rhs : Num { 1 , } , sign : '+' , Var { "\x78" } , })",
           "\xef\xbb\xbf// a\r\n%x\t=\r\nVar{\"x\"} // b\r\n\r\nOp{'+', %x, Num{1}}\r\n// c",
           R"(pleach text 1 %0 = Num{1} %unused = Num{2} %1 = Op{'+', Var{"x"}, %0})",
           R"(%sum = Op{'+', Var{"x"}, Num{1}} %other = Num{2} %sum)",
       }) {
    INFO(text);
    CHECK(parse(nodes, text) == sum);
  }
  const Expr square = nodes.make<Op>('*', sum, sum);
  CHECK(parse(nodes, pleach::graph_text(square)) == square);
}

TEST_CASE("values without names go in the order declared, and ignored fields may be left out") {
  Factory nodes;
  const auto x = nodes.make<Var>("x");
  const auto one = nodes.make<Num>(1);
  const auto let = [&](const std::string& fields) {
    return parse(nodes, "%x = Var{\"x\"} Let{" + fields + "}");
  };
  const Expr plain = nodes.make<Let>(Span{}, x, one, x);
  CHECK(let("%x, Num{1}, %x") == plain);
  CHECK(let("%x, body: %x, value: Num{1}") == plain);
  CHECK(let("Span{1, 2}, %x, Num{1}, %x") == nodes.make<Let>(Span{1, 2}, x, one, x));
  CHECK(let("Span{1, 2}, %x, Num{1}, %x, %x") == nodes.make<Let>(Span{1, 2}, x, one, x, x));
  CHECK(let("%x, Let{%x, Num{1}, %x}, %x, origin: null") == nodes.make<Let>(Span{}, x, plain, x));
}

TEST_CASE("text of format 1 that was written by hand keeps loading") {
  Factory nodes;
  using Limits = std::numeric_limits<double>;
  const auto x = nodes.make<Var>("x");
  const Expr data = nodes.make(
      Data{.integers = {true, 'A', Level::high, -16, 7, 0},
           .floats = {0.5F, {1, -2}, 1.25L, {-Limits::infinity(), Limits::quiet_NaN(), 1}},
           .id = pleach::Identity{"draw"}});
  const Expr value = nodes.make(Block{{data, nodes.make(Data{.maybe = Colour::green})}});
  CHECK(parse(nodes, stored("by-hand-1.txt")) ==
        nodes.make<Let>(Span{}, x, value, nodes.make<Op>('\'', x, nodes.make<Block>())));
}

TEST_CASE("a value is the first alternative that it fits best") {
  Factory nodes;
  const Expr data = parse(nodes, R"(Data{choices: [
    none, 1, 300, 1.5, green, Level(1), "a", Var{"x"}, Num{1}, {}, ?none, @4 1, @14 {}]})");
  std::vector<std::size_t> chosen;
  for (const Choice& choice : pleach::cast<Data>(data)->choices) chosen.push_back(choice.index());
  CHECK(chosen == std::vector<std::size_t>{0, 1, 2, 3, 5, 6, 8, 10, 11, 13, 12, 4, 14});
}

TEST_CASE("load_text knows the types that its root reaches and those that it is given") {
  Factory nodes;
  const std::string text = R"(%x = Var{"x"} Let{%x, %x, %x, origin: Box<int>{"the value": 3}})";
  const auto loaded = load_text<Let, Box<int>>(nodes, text);
  CHECK(loaded->origin == nodes.make<Box<int>>(3));
  CHECK(load_text<Let, Box<int>>(nodes, pleach::save_text(loaded)) == loaded);
  CHECK_THAT(error_in(text),
             ContainsSubstring("found Box<int>") && ContainsSubstring("load_text<Root, Extra...>"));
  CHECK_THROWS_WITH((load_text<Var, Num>(nodes, "%one = Num{1}")),
                    ContainsSubstring("expected Var{...}, found %one, which is a Num"));
}

TEST_CASE("a type may move to another namespace, but a name that was given must stay") {
  Factory nodes;
  CHECK(parse(nodes, R"(using Num = "old::Num" Num{1})") == nodes.make<Num>(1));
  CHECK(parse(nodes, R"(using N = "lang::Num" N{1})") == nodes.make<Num>(1));
  CHECK_THAT(error_in(R"(using Sequence = "old.Sequence" Sequence{[]})"),
             ContainsSubstring(R"(stands for the unknown type "old.Sequence")"));
}

TEST_CASE("an error gives the line, the column, what was expected and the nearest name") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"",
       "line 1, column 1: expected Num{...}, Var{...}, Op{...}, Let{...}, Sequence{...} or "
       "Data{...}, found the end of the text"},
      {"\xef\xbb\xbfNun{1}", "line 1, column 1: expected Num{...}"},
      {"Nun{1}", "found Nun; the nearest known name is Num"},
      {"Op{'+',\r\n  Var{\"é\"}, rsh: 1}",
       "line 2, column 13: expected a field of Op, found rsh; the nearest known name is rhs"},
      {"Op('+')", "found Op; its fields go in braces"},
      {"Op{Num{1}, Num{2}}", "found Num; this is the field sign of Op"},
      {"Num{value = 1}", "found value; a field's name is followed by ':'"},
      {"%x = Num{1} Block{[x]}", "found x; the nearest known name is %x"},
      {"Data{maybe: '+'}", "column 13: expected red, green or none, found '+'"},
      {"\x89PLEACH\n\x01", "read them with pleach::load"},
      {"Var{id: 1}", "PLEACH_RENAMED or PLEACH_REMOVED"},
      {"Op{'+', Num{1}}", "column 15: expected the field rhs of Op, found '}'"},
      {"Num{}", "PLEACH_ADDED"},
      {"Num{1, 2}", "column 8: expected '}' after the last field of Num, found 2"},
      {"Num{1, value: 2}", "column 8: the field value of Num is given twice"},
      {"Num{1 2}", "column 7: expected ',' or '}', found 2"},
      {"Num{1,", "column 7: expected '}', found the end of the text"},
      {"Num{1e999}", "column 5: expected a number that a double can hold, found 1e999"},
      {"Num{bits(0x1)}", "column 10: expected 0x and 16 hexadecimal digits"},
      {"Num{1} Num{2}", "column 8: expected the end of the text, found Num"},
      {"null", "column 1: expected Num{...}"},
      {"Op{'+', null, Num{1}}", "column 1: in Op, "},
      {"Op{'ab'", "column 4: expected a character of one byte"},
      {"%left = Num{1} %right = Num{2} %rihgt",
       "column 32: expected a name that an earlier line defines, found %rihgt; the nearest known "
       "name is %right"},
      {"%a = Num{1} %a = Num{2}", "column 13: expected a new name"},
      {"%a = Num{1} Let{%a, %a, %a}", "column 17: expected Var{...}, found %a, which is a Num"},
      {"%a = Old{1}\nBlock{[%a]}", "line 1, column 6: expected Num{...}"},
      {"Var{\"x}\n}", "column 5: expected a string, found a quote that its line does not close"},
      {R"(Var{"a\q"})", R"(column 7: expected one of the escapes)"},
      {"Var{\x1b}", R"(found '\x1b')"},
      {"Num{\"\x1b[2J\xff\"}", R"(found "\x1b[2J\xff")"},
      {"Let{span: Spam{1, 2}", "expected Span{...}, found Spam"},
      {"Let{span: Span{2147483648", "expected an integer from -2147483648 to 2147483647"},
      {"Data{maybe: gren}",
       "expected red, green or none, found gren; the nearest known name is green"},
      {"Data{choices: [@15 1]}", "column 17: expected an alternative from 0 to 14"},
      {"Data{sequences: ([])}", "column 20: expected '[', found ')'"},
      {"Data{sequences: ([], [1, 2], 3)}", "column 30: expected ')' after 2 values"},
      {"Data{sequences: ([], [1])}", "column 22: in Data.sequences, an array of 2"},
      {"Data{choices: [{1, 1}]}", "column 16: in Data.choices, a set or map has a key twice"},
      {"Data{time: \"1\"}", "column 12: in Data.time, it is no time in s"},
      {"Data{id: #5f3c9a01}", "column 10: expected an identity"},
      {"Data{gone: [1, }", "found the end of the text"},
      {"pleach text 2\nNum{1}",
       "column 13: it has format version 2, and this Pleach reads version 1"},
  };
  for (const auto& [text, message] : cases) {
    INFO(pleach::printable(text));
    CHECK_THAT(error_in(text), ContainsSubstring(message));
  }
}

TEST_CASE("structs that nest too deep within one node are refused") {
  std::string text = "Data{tree: ";
  for (int level = 0; level != 2000; ++level) text += "Tree{[";
  for (int level = 0; level != 2000; ++level) text += "]}";
  CHECK_THAT(error_in(text + "}"), ContainsSubstring("nests more than 1000 deep"));
}

TEST_CASE("damaged text gives an error or a sound graph") {
  std::mt19937 random{1};
  const std::array texts{stored("sample-1.txt"), stored("by-hand-1.txt")};
  const unsigned rounds = pleach::test::scaled(3000);
  unsigned loaded = 0;
  for (unsigned round = 0; round != rounds; ++round) {
    std::string text = texts[round % 2];
    const std::string piece = round % 3 == 0 ? std::string(1, static_cast<char>(random()))
                                             : text.substr(random() % text.size(), round % 7);
    const std::size_t at = random() % text.size();
    loaded += try_to_load(text.replace(at, random() % 4, piece)) ? 1 : 0;
  }
  CHECK(loaded > rounds / 20);
  CHECK(loaded < rounds / 2);
}

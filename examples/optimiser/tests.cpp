// Text in, text out, whatever the bound variables are called; and random programs, which must mean
// what they did.
#include <pleach/structure/catch2.hpp>
#include <pleach/syntax.hpp>

#include "interpreter.hpp"
#include "passes.hpp"

namespace optimiser {
namespace {

struct Text {
  pleach::Factory nodes;

  Term read(const std::string& text) {
    const std::string names = R"(%a = Var{"a"} %f = Var{"f"} %x = Var{"x"} %y = Var{"y"} )";
    return pleach::load_text<Term>(nodes, names + text);
  }

  // A failure shows the path of the first difference, and both sides there.
  pleach::StructurallyEquals reads(const std::string& text) {
    return pleach::StructurallyEquals{read(text)};
  }
};

TEST_CASE_METHOD(Text, "constants reach the uses that they bind, and no others") {
  CHECK_THAT(propagate_constants(read("Let{%x, Num{2}, Op{mul, %x, Num{3}}}")),
             reads("Let{%y, Num{2}, Num{6}}"));
  CHECK_THAT(propagate_constants(read("Let{%x, Num{2}, Lambda{[%x], %x}}")),
             reads("Let{%x, Num{2}, Lambda{[%y], %y}}"));
  CHECK_THAT(propagate_constants(read(R"(
               Block{[Local{%x, Num{1}}, Local{%y, Block{[Local{%x, %a}], %x}}], %x})")),
             reads("Block{[Local{%x, Num{1}}, Local{%y, Block{[Local{%f, %a}], %f}}], Num{1}}"));
}

TEST_CASE_METHOD(Text, "inlining captures nothing") {
  CHECK_THAT(inline_definitions(read("Call{Lambda{[%x, %y], Op{sub, %x, %y}}, [%y, %x]}")),
             reads("Op{sub, %y, %x}"));
  CHECK_THAT(inline_definitions(read("Let{%f, Lambda{[], %a}, Lambda{[%a], Call{%f, []}}}")),
             reads("Let{%f, Lambda{[], %a}, Lambda{[%x], %a}}"));
  CHECK_THAT(inline_definitions(read("Let{%x, Op{add, %a, %a}, Lambda{[%a], Op{mul, %x, %a}}}")),
             reads("Lambda{[%y], Op{mul, Op{add, %a, %a}, %y}}"));
}

TEST_CASE_METHOD(Text, "what is not used is removed") {
  CHECK_THAT(remove_dead_code(read("Let{%x, %a, Let{%y, %x, Lambda{[%x], %x}}}")),
             reads("Lambda{[%y], %y}"));
  CHECK_THAT(remove_dead_code(read("Block{[Local{%a, %a}, Local{%y, Num{1}}], %y}")),
             reads("Block{[Local{%x, Num{1}}], %x}"));
}

TEST_CASE_METHOD(Text, "work is shared where it means the same") {
  const std::string square = "%square = Op{mul, %a, %a} ";
  CHECK_THAT(share_subexpressions(read(square + "Op{add, %square, %square}")),
             reads(square + "Let{%x, %square, Op{add, %x, %x}}"));
  CHECK_THAT(
      share_subexpressions(read(square + "Block{[Local{%a, %y}, Local{%x, %square}], %square}")),
      reads(square + "Block{[Local{%a, %y}, Local{%x, %square}], %x}"));
  const std::string apart = square + "Let{%x, %square, Lambda{[%a], %square}}";
  CHECK_THAT(share_subexpressions(read(apart)), reads(apart));
}

TEST_CASE_METHOD(Text, "after an edit to a module, only what changed is optimised again") {
  Optimiser optimiser{nodes};
  const auto before = pleach::load_text<Module>(
      nodes, R"(Module{{"a": Op{add, Num{1}, Num{2}}, "b": Num{0}, "c": Num{0}}})");
  optimiser(before);
  const auto after =
      nodes.make<Module>(before->programs.erase("b").set("c", read("Let{%x, %a, %x}")));
  CHECK_THAT(optimiser(after), pleach::StructurallyEquals(pleach::load_text<Module>(
                                   nodes, R"(Module{{"a": Num{3}, "c": Var{"a"}}})")));
  CHECK(optimiser.runs == 4);
}

TEST_CASE_METHOD(Text, "a failure says where two programs part") {
  const pleach::StructurallyEquals expected = reads("Lambda{[%x], Op{add, %x, Num{1}}}");
  CHECK(!expected.match(read("Lambda{[%y], Op{add, %y, Num{2}}}")));
  CHECK(expected.describe().find("body.rhs.value") != std::string::npos);
}

TEST_CASE("each pass keeps the meaning of random programs, and changes many") {
  const Environment inputs{{"a", {17}}, {"b", {1009}}, {"c", {65'537}}};
  const std::array<Term (*)(const Term&), 5> passes{
      propagate_constants, inline_definitions, remove_dead_code, share_subexpressions,
      [](const Term& program) { return optimise(program); }};
  std::array<unsigned, passes.size()> changed{};
  constexpr unsigned programs = 200;
  for (unsigned seed = 0; seed != programs; ++seed) {
    pleach::Factory nodes;
    const Term program = Generator{nodes, seed}.program(2 + static_cast<int>(seed % 4));
    const std::uint32_t meaning = evaluate(program, inputs).number;
    for (std::size_t i = 0; i != passes.size(); ++i) {
      const Term result = passes[i](program);
      CAPTURE(seed, i);
      REQUIRE(evaluate(result, inputs).number == meaning);
      changed[i] += structural_equal(result, program) ? 0 : 1;
    }
  }
  CHECK(std::ranges::min(changed) > programs / 10);
}

}  // namespace
}  // namespace optimiser

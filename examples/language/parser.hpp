// Turns the text of one file into nodes, by recursive descent.
//
//     alias      = "type" name "=" type
//     function   = "fn" name "(" [parameter {"," parameter}] ")" [":" type] "{" expression "}"
//     type       = "int" | "bool" | name
//     parameter  = name ":" type
//     expression = "if" expression "then" expression "else" expression | sum ["<" sum]
//     sum        = product {("+" | "-") product}
//     product    = primary {"*" primary}
//     primary    = number | "true" | "false" | name | call | "(" expression ")"
//     call       = [name "."] name "(" [expression {"," expression}] ")"
#pragma once

#include "syntax.hpp"
#include "tokens.hpp"

namespace language {

struct SyntaxError {
  int line;
  std::string message;
};

struct Items {
  std::vector<pleach::Ref<Alias>> aliases;
  std::vector<pleach::Ref<Function>> functions;
  std::vector<int> lines;  // on which each function starts
};
PLEACH_FIELDS(Items, aliases, functions, lines);

struct Parsed {
  Items items;
  std::vector<SyntaxError> errors;
};

class Parser {
 public:
  // Bounds the recursion here, and in all that walks the result.
  static constexpr int max_depth = 100;

  // After an error, it goes on at the next `fn` or `type`.
  static Parsed parse(pleach::Factory& nodes, std::string_view text) {
    Parser parser{nodes, text};
    while (parser.peek().kind != Token::Kind::end) {
      parser.recovering([&] { parser.item(); });
    }
    return std::move(parser.parsed_);
  }

 private:
  Parser(pleach::Factory& nodes, std::string_view text) : nodes_{nodes}, tokens_{tokenize(text)} {}

  void item() {
    const int line = first_line_ = peek().line;
    if (accept("type")) {
      std::string alias = name();
      expect("=");
      parsed_.items.aliases.push_back(nodes_.make(Alias{std::move(alias), type()->text, line}));
    } else {
      parsed_.items.functions.push_back(function());
      parsed_.items.lines.push_back(line);
    }
  }

  // A function with a broken body keeps its signature, so that its callers are not disturbed.
  pleach::Ref<Function> function() {
    Function function{};
    expect("fn");
    function.name = name();
    function.parameters = list(&Parser::parameter);
    if (accept(":")) {
      function.result = type();
    }
    recovering([&] { function.body = body(); });
    return nodes_.make(std::move(function));
  }

  pleach::Ref<Parameter> parameter() {
    const int line = offset();
    std::string parameter = name();
    expect(":");
    return nodes_.make(Parameter{std::move(parameter), type(), line});
  }

  pleach::Ref<TypeName> type() {
    const Token::Kind kind = peek().kind;
    const std::string_view text = peek().text;
    const int line = offset();
    if (kind != Token::Kind::name && text != "int" && text != "bool") {
      throw expected("a type");
    }
    return nodes_.make(TypeName{take(), line});
  }

  Expr body() {
    expect("{");
    Expr value = expression();
    expect("}");
    return value;
  }

  Expr expression() {
    if (++depth_ > max_depth) {
      throw SyntaxError{peek().line, "the expression is nested too deeply"};
    }
    Expr result = peek().text == "if" ? conditional() : comparison();
    --depth_;
    return result;
  }

  Expr conditional() {
    const int line = offset();
    const auto after = [&](std::string_view keyword) {
      expect(keyword);
      return expression();
    };
    return nodes_.make(If{after("if"), after("then"), after("else"), line});
  }

  Expr comparison() {
    const int line = offset();
    Expr lhs = sum();
    return accept("<") ? nodes_.make(Less{lhs, sum(), line}) : lhs;
  }

  Expr sum() { return chain("+-", &Parser::product); }
  Expr product() { return chain("*", &Parser::primary); }

  Expr chain(std::string_view operators, Expr (Parser::*operand)()) {
    const int line = offset();
    Arithmetic chain{"", {(this->*operand)()}, line};
    while (peek().kind == Token::Kind::symbol && operators.find(peek().text) != operators.npos) {
      chain.operators += take();
      chain.operands.push_back((this->*operand)());
    }
    return chain.operators.empty() ? chain.operands.front() : nodes_.make(std::move(chain));
  }

  Expr primary() {
    const Token::Kind kind = peek().kind;
    const std::string_view text = peek().text;
    const int line = offset();
    if (kind == Token::Kind::number) {
      return nodes_.make(Literal{Type::integer, take(), line});
    }
    if (text == "true" || text == "false") {
      return nodes_.make(Literal{Type::boolean, take(), line});
    }
    if (kind == Token::Kind::name) {
      return name_or_call();
    }
    if (!accept("(")) {
      throw expected("an expression");
    }
    Expr inner = expression();
    expect(")");
    return inner;
  }

  Expr name_or_call() {
    const int line = offset();
    const std::string first = name();
    if (accept(".")) {
      return nodes_.make(Call{first, name(), list(&Parser::expression), line});
    }
    if (peek().text == "(") {
      return nodes_.make(Call{std::nullopt, first, list(&Parser::expression), line});
    }
    return nodes_.make(Name{first, line});
  }

  template <class Item>
  std::vector<Item> list(Item (Parser::*item)()) {
    std::vector<Item> items;
    expect("(");
    if (peek().text != ")") {
      do {
        items.push_back((this->*item)());
      } while (accept(","));
    }
    expect(")");
    return items;
  }

  std::string name() {
    if (peek().kind != Token::Kind::name) {
      throw expected("a name");
    }
    return take();
  }

  template <class Rule>
  void recovering(const Rule& rule) {
    try {
      rule();
    } catch (const SyntaxError& error) {
      parsed_.errors.push_back(error);
      depth_ = 0;
      while (peek().kind != Token::Kind::end && peek().text != "fn" && peek().text != "type") {
        ++next_;
      }
    }
  }

  const Token& peek() const { return tokens_[next_]; }
  int offset() const { return peek().line - first_line_; }
  std::string take() { return std::string{tokens_[next_++].text}; }

  bool accept(std::string_view text) {
    const bool found = peek().text == text;
    next_ += found ? 1 : 0;
    return found;
  }

  void expect(std::string_view text) {
    if (!accept(text)) {
      throw expected(quote(text));
    }
  }

  SyntaxError expected(const std::string& wanted) const {
    const bool at_end = peek().kind == Token::Kind::end;
    return {peek().line, "expected " + wanted + " but found " +
                             (at_end ? "the end of the file" : quote(peek().text))};
  }

  pleach::Factory& nodes_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  int first_line_ = 0;  // of the item being parsed
  Parsed parsed_;
};

}  // namespace language

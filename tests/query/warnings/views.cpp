// warning: pleach::Static<std::string_view>
#include <pleach/query.hpp>

// Each type that is to be warned of is marked, as the compiler names the library's line for it.
struct Token {  // warns
  std::string_view text;
};
struct Note {  // warns
  const char* text;
};
struct Key {  // warns
  std::string_view text;
  friend bool operator==(const Key&, const Key&) = default;
  friend std::size_t hash_value(const Key&);
};
struct Text : pleach::Input<std::string_view()> {};  // warns

struct Keyword {
  pleach::Static<std::string_view> text;
};

Token token(pleach::Query&);
Keyword keyword(pleach::Query&, const Key&);

void use(pleach::Query& q) {
  q.get<token>();
  q.get<keyword>(Key{"if"});
  q.find<Text>();
  q.emit(Note{"odd"});
  q.emit(pleach::Static<const char*>{"odd"});
}

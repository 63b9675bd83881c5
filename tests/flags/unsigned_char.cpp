#include <pleach/persist.hpp>

#include "checks.hpp"

enum class Letter : char {};

struct Keys {
  std::set<char> letters;
  std::unordered_set<char> unordered;
  std::map<std::pair<Letter, int>, pleach::Ref<Keys>> children;
  std::set<std::vector<char>, std::greater<>> words;
  std::set<std::string> strings;
};
PLEACH_FIELDS(Keys, letters, unordered, children, words, strings);

int main() {
  pleach::Factory nodes;
  const auto empty = nodes.make(Keys{});
  const auto one = nodes.make(Keys{{'1'}, {}, {}, {}, {}});
  const auto keys = nodes.make(Keys{{'a', '\xe9'},
                                    {'a', '\xe9'},
                                    {{{Letter{'a'}, 0}, empty}, {{Letter{'\xe9'}, 0}, one}},
                                    {{'a'}, {'\xe9'}},
                                    {"a", "\xe9"}});
  check(pleach::digest(keys).hex() ==
            "122ed5315346b9a4653e100162b40961478bbc0e93d3973a7d75416bcaa5242e",
        "the digest is that of a signed char");
  check(pleach::load<Keys>(nodes, pleach::save(keys)) == keys, "the graph comes back");
  return failures;
}

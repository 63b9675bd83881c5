// The target for `./dev fuzz formula`, and for the quick seeded test of damaged text.
#include <pleach/scalar/parse.hpp>
#include <pleach/scalar/print.hpp>

namespace pleach::scalar::test {

bool try_to_parse(std::string_view text) {
  Factory nodes;
  std::string printed;
  try {
    printed = to_string(parse(nodes, text));
  } catch (const Error& error) {
    const std::string_view message = error.what();
    if (message.find("column ") == std::string_view::npos || printable(message) != message) {
      std::abort();
    }
    return false;
  }
  // `-(1)` and `-1` print alike, which can change what the text shares. After that nothing changes.
  const Expr again = parse(nodes, printed);
  if (parse(nodes, to_string(again)) != again) std::abort();
  return true;
}

}  // namespace pleach::scalar::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pleach::scalar::test::try_to_parse({reinterpret_cast<const char*>(data), size});
  return 0;
}

// The target for `./dev fuzz text`, and for the quick seeded test of damaged text.
#include "language.hpp"

namespace lang {

PLEACH_INSTANTIATE_NODE(Num, Var, Op, Let, Block, Data);

Expr parse(pleach::Factory& nodes, std::string_view text) {
  return pleach::load_text<Expr>(nodes, text);
}

bool try_to_load(std::string_view text) {
  pleach::Factory nodes;
  Expr loaded;
  try {
    loaded = parse(nodes, text);
  } catch (const pleach::Error& error) {
    const std::string_view message = error.what();
    if (!message.starts_with("cannot load the text: line ") ||
        pleach::printable(message) != message)
      std::abort();
    return false;
  }
  if (parse(nodes, pleach::save_text(loaded)) != loaded) std::abort();
  return true;
}

}  // namespace lang

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lang::try_to_load({reinterpret_cast<const char*>(data), size});
  return 0;
}

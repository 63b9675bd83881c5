// The target for `./dev fuzz load`, and for the quick seeded test of damaged files.
#include "sample.hpp"

bool sample::try_to_load(const std::string& bytes) {
  pleach::Factory nodes;
  Expr loaded;
  try {
    loaded = pleach::load<Expr>(nodes, resealed(bytes));
  } catch (const pleach::Error&) {
    return false;
  }
  pleach::digest(loaded);
  if (pleach::load<Expr>(nodes, pleach::save(loaded)) != loaded) std::abort();
  return true;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sample::try_to_load({data, data + size});
  return 0;
}

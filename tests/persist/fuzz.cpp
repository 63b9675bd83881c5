// The target for `./dev fuzz load`, and for the quick seeded test of damaged files.
#include "later_sample.hpp"

namespace {

template <class Root>
bool loads_as(const std::string& bytes) {
  pleach::Factory nodes;
  Root loaded;
  try {
    loaded = pleach::load<Root>(nodes, bytes);
  } catch (const pleach::Error&) {
    return false;
  }
  pleach::digest(loaded);
  if (pleach::load<Root>(nodes, pleach::save(loaded)) != loaded) std::abort();
  return true;
}

}  // namespace

bool sample::try_to_load(const std::string& bytes) {
  const std::string sealed = resealed(bytes);
  // A byte of the checksum picks the inputs that later types try too.
  const int draw = sealed.empty() ? 0 : sealed.back() & 3;
  if (draw == 0) loads_as<grown::Expr>(sealed);
  if (draw == 1) loads_as<shrunk::Expr>(sealed);
  return loads_as<Expr>(sealed);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  sample::try_to_load({data, data + size});
  return 0;
}

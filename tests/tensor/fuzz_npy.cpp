// The target for `./dev fuzz npy`. The bytes are a .npy file.
#include <pleach/tensor/npy.hpp>

#include "support/scratch.hpp"

#include <cstdint>
#include <cstdlib>

using namespace pleach::tensor;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const pleach::test::Scratch folder;
  Tensor value;
  try {
    value = read_npy(folder.write("given.npy", {data, data + size}));
  } catch (const pleach::Error&) {
    return 0;
  }
  const std::string copy = folder / "written.npy";
  write_npy(copy, value);
  if (read_npy(copy) != value) std::abort();
  std::filesystem::remove(copy);
  return 0;
}

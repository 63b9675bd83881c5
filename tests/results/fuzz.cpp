// The target for `./dev fuzz results`. Its input is a list of edits to the records and blobs of a
// small program. Checksums and links are mended, so that the edits reach what lies behind them.
#include "results/values.hpp"
#include "support/sha256.hpp"

namespace pleach::test::values {
namespace {

constexpr std::size_t head = 41, tail = 32;  // of an entry, around what it holds

struct Held {
  std::string key, bytes;
  bool is_blob;
};

std::vector<Held> original() {
  const auto store = std::make_shared<PlainStore>();
  Compiler{store}.engine.get<everything>();
  std::vector<Held> all;
  for (const auto& [key, entry] : store->entries) {
    const std::string bytes = entry.substr(head, entry.size() - head - tail);
    const std::string own = entry.substr(head - 32, 32);
    all.push_back({own, bytes, sha256(bytes) == own});
  }
  // The records of single atoms are many and alike.
  std::ranges::stable_sort(all, std::greater{}, [](const Held& each) {
    return each.is_blob ? SIZE_MAX : each.bytes.size();
  });
  return all;
}

void edit(std::vector<Held>& all, std::span<const std::uint8_t, 5> how) {
  std::string& bytes = all[how[0] % (how[0] < 128 ? 16 : all.size())].bytes;
  const std::size_t at = (how[1] + 256U * how[2]) % (bytes.size() + 1);
  const char byte = static_cast<char>(how[4]);
  switch (how[3] % 5) {
    case 0:
      return void(bytes.insert(at, 1, byte));
    case 1:
      return void(bytes.erase(at, how[4]));
    case 2:
      return void(bytes = all[how[4] % all.size()].bytes);
    default:
      bytes.replace(at, 1, 1, byte);
  }
}

// A blob's key is its digest, so those that link to it change too.
void relink(std::vector<Held>& all) {
  for (int rounds = 0; rounds != 8; ++rounds) {
    for (Held& blob : all) {
      if (!blob.is_blob) continue;
      const std::string old = std::exchange(blob.key, sha256(blob.bytes));
      for (Held& other : all) {
        const std::size_t at = old != blob.key ? other.bytes.find(old) : std::string::npos;
        if (at != std::string::npos) other.bytes.replace(at, old.size(), blob.key);
      }
    }
  }
}

}  // namespace
}  // namespace pleach::test::values

// Whoever can mend a checksum can change a result. But no get may fail, and one that shares nothing
// with the store must be right.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace pleach::test::values;
  using pleach::test::sha256;
  static const std::vector<Held> unedited = original();
  std::vector<Held> all = unedited;
  for (std::span rest{data, size}; rest.size() >= 5; rest = rest.subspan(5))
    edit(all, rest.first<5>());
  relink(all);
  const auto store = std::make_shared<pleach::test::PlainStore>();
  for (const auto& [key, bytes, is_blob] : all) {
    const std::string entry = "\x89PLCACH\n\x01" + key + bytes;
    pleach::Digest digest;
    std::ranges::copy(key, digest.bytes.begin());
    store->put(digest, entry + sha256(entry));
  }
  Compiler compiler{store};
  compiler.engine.diagnostics<Remark, everything>();
  if (size < 5 && !compiler.runs().empty()) std::abort();
  const Term other = tree(compiler.nodes, 100, 104);
  if (compiler.engine.get<lines>(other) != 406) std::abort();
  return 0;
}

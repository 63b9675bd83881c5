// Loading beside building, how it grows, and the digest of large constants beside their SHA-256.
#include <pleach/persist.hpp>
#include <pleach/tensor/dsl.hpp>

#include "harness.hpp"

#include <openssl/sha.h>

#include <random>

namespace saving {

using Term = pleach::Ref<struct Number, struct Pair, struct Weights>;
// clang-format off
struct Number { std::size_t value; };
struct Pair { Term lhs, rhs; };
struct Weights { std::vector<float> elements; };
// clang-format on
PLEACH_FIELDS(Number, value);
PLEACH_FIELDS(Pair, lhs, rhs);
PLEACH_FIELDS(Weights, elements);

constexpr std::size_t recent = 64;

// Each node reads the one before it, so that the root reaches all, and another recent one.
Term build(pleach::Factory& nodes, std::size_t count) {
  std::vector<Term> terms;
  terms.reserve(count);
  std::minstd_rand random{1};
  while (terms.size() != recent) terms.push_back(nodes.make<Number>(terms.size()));
  while (terms.size() != count) {
    terms.push_back(nodes.make<Pair>(terms.back(), terms.rbegin()[random() % recent]));
  }
  return terms.back();
}

void building(bench::Trial& trial, std::size_t count) {
  pleach::Factory nodes;
  trial.time(1, [&] { build(nodes, count); });
}

// Saves, loads or digests, by `work(root, bytes, an empty factory)`.
template <class Work>
void add_sizes(const std::string& name, Work work) {
  for (const auto& [size, count] : {std::pair{"/small", 100'000}, {"/large", 1'000'000}}) {
    bench::add(name + size, [work, count = count](bench::Trial& trial) {
      pleach::Factory nodes;
      pleach::Factory empty;
      const Term root = build(nodes, count);
      const std::string bytes = save(root);
      const bench::PeakMemory peak;
      trial.time(1, [&] { work(root, bytes, empty); });
      trial.weigh(peak.bytes(), 1);
    });
  }
  for (const auto& [label, counter] : {std::pair{": time", "ns"}, {": memory", "bytes"}}) {
    bench::report(name + label + " for ten times the size", counter, name + "/large",
                  name + "/small", {.at_most = 15});
  }
}

using Blocks = std::vector<std::vector<float>>;

// 128 MB of distinct constants.
Blocks blocks() {
  Blocks all;
  while (all.size() != 64) all.emplace_back(1 << 19, static_cast<float>(all.size()));
  return all;
}

void plain_sha256(bench::Trial& trial) {
  const Blocks all = blocks();
  trial.time(1, [&] {
    for (const auto& block : all) {
      std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
      SHA256(reinterpret_cast<const unsigned char*>(block.data()), block.size() * sizeof(float),
             hash.data());
    }
  });
}

void digest_vectors(bench::Trial& trial) {
  Blocks all = blocks();
  pleach::Factory nodes;
  trial.time(1, [&] {
    Term root = nodes.make<Number>(0U);
    for (auto& block : all) root = nodes.make<Pair>(root, nodes.make<Weights>(std::move(block)));
    digest(root);
  });
}

void digest_tensors(bench::Trial& trial, bool copied) {
  using namespace pleach::tensor;
  const auto all = std::make_shared<const Blocks>(blocks());
  pleach::Factory nodes;
  trial.time(1, [&] {
    Expr root = variable(nodes, "x", {});
    for (const auto& block : *all) {
      const Shape shape{std::ssize(block)};
      const auto bytes = std::as_bytes(std::span{block});
      root = root +
             constant(nodes, copied ? Tensor::from_bytes(ElementType::float32, shape, bytes)
                                    : Tensor::from_bytes(ElementType::float32, shape, bytes, all));
    }
    digest(root);
  });
}

const bench::Suite suite{[] {
  bench::add("saving/build", [](bench::Trial& trial) { building(trial, 1'000'000); });
  add_sizes("saving/load", [](const Term& root, const std::string& bytes, pleach::Factory& empty) {
    bench::require(hash_value(pleach::load<Term>(empty, bytes)) == hash_value(root),
                   "a loaded graph is the one saved");
  });
  bench::report("saving: cost of loading a million nodes over building them", "ns",
                "saving/load/large", "saving/build", {.at_most = 3});
  add_sizes("saving/save", [](const Term& root, const auto&, auto&) { save(root); });
  add_sizes("saving/digest", [](const Term& root, const auto&, auto&) { digest(root); });

  bench::add("saving/constants/sha256", plain_sha256);
  bench::add("saving/constants/vectors", digest_vectors);
  bench::add("saving/constants/tensors", [](bench::Trial& trial) { digest_tensors(trial, false); });
  bench::add("saving/constants/copied", [](bench::Trial& trial) { digest_tensors(trial, true); });
  for (const std::string form : {"vectors", "tensors", "copied"}) {
    bench::report("saving: interning and digest of " + form + " over their SHA-256", "ns",
                  "saving/constants/" + form, "saving/constants/sha256",
                  {.at_most = form == "copied" ? 0 : 1.5});
  }
}};

}  // namespace saving

// Loading beside building, how it grows, the digest of large constants beside their SHA-256, and
// the digest after an edit.
#include <pleach/persist.hpp>
#include <pleach/structure.hpp>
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

using Code = pleach::Ref<struct Number, struct Name, struct Call, struct Function>;
// clang-format off
struct Name { std::string text; };
struct Call { std::vector<Code> parts; };
struct Function { pleach::Ref<Name> parameter; Code body; };
// clang-format on
PLEACH_FIELDS(Name, variable(text));
PLEACH_FIELDS(Call, parts);
PLEACH_FIELDS(Function, bind(parameter), body);

// 50,000 functions of about ten nodes that mention one outer variable, in nodes of `width`.
class Module {
 public:
  explicit Module(std::size_t width) : width_{width}, levels_(1) {
    while (levels_[0].size() != 50'000) levels_[0].push_back(definition());
    while (levels_.back().size() != 1) {
      std::vector<Code> above;
      while (above.size() * width < levels_.back().size()) {
        above.push_back(group(levels_.back(), above.size()));
      }
      levels_.push_back(std::move(above));
    }
  }

  const Code& root() const { return levels_.back()[0]; }
  pleach::CacheKey key() const { return pleach::CacheKey{{.graph = root(), .inputs = {{outer_}}}}; }

  void edit() {
    std::size_t at = random_() % levels_[0].size();
    levels_[0][at] = definition();
    for (std::size_t level = 1; level != levels_.size(); ++level) {
      at /= width_;
      levels_[level][at] = group(levels_[level - 1], at);
    }
  }

 private:
  Code definition() {
    const auto x = nodes_.make<Name>("x");
    Code body = outer_;
    for (int i = 0; i != 3; ++i) body = nodes_.make(Call{{body, x, nodes_.make<Number>(++made_)}});
    return nodes_.make<Function>(x, body);
  }

  Code group(const std::vector<Code>& level, std::size_t index) {
    const Code* const first = level.data() + index * width_;
    return nodes_.make(Call{{first, first + std::min(width_, level.size() - index * width_)}});
  }

  pleach::Factory nodes_;
  pleach::Ref<Name> outer_ = nodes_.make<Name>("outer");
  std::size_t width_, made_ = 0;
  std::vector<std::vector<Code>> levels_;
  std::minstd_rand random_{1};
};

// Times `work(module)` from nothing, and after each of some edits, which are not timed.
template <class Work>
void add_edits(const std::string& name, std::size_t width, Work work) {
  bench::add(name + "/from_nothing", [=](bench::Trial& trial) {
    const Module module{width};
    trial.time(1, [&] { work(module); });
  });
  bench::add(name + "/edited", [=](bench::Trial& trial) {
    constexpr std::size_t edits = 20;
    Module module{width};
    auto before = work(module);
    std::chrono::duration<double> taken{};
    for (std::size_t i = 0; i != edits; ++i) {
      module.edit();
      const auto start = std::chrono::steady_clock::now();
      const auto after = work(module);
      taken += std::chrono::steady_clock::now() - start;
      bench::require(std::exchange(before, after) != after, "an edit changes the result");
    }
    trial.took(edits, taken);
  });
}

void add_module(const std::string& shape, std::size_t width, double least_gain) {
  const std::string prefix = "saving/" + shape + "/";
  add_edits(prefix + "hash", width,
            [](const Module& module) { return structural_hash(module.root()); });
  add_edits(prefix + "digest", width, [](const Module& module) { return digest(module.root()); });
  add_edits(prefix + "second_digest", width,
            [](const Module& module) { return digest(module.root(), {}, {.version = 2}); });
  add_edits(prefix + "key", width, [](const Module& module) { return module.key().digest(); });
  for (const std::string what : {"digest", "second_digest", "key"}) {
    const std::string label = "saving, " + what + " after one edit in a " + shape + " of 50,000: ";
    bench::report(label + "times as fast as from nothing", "ns", prefix + what + "/from_nothing",
                  prefix + what + "/edited", {.at_least = least_gain});
    bench::report(label + "cost over the structural hash", "ns", prefix + what + "/edited",
                  prefix + "hash/edited");
  }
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

  add_module("tree", 2, 500);
  add_module("vector", 50'000, 4);
}};

}  // namespace saving

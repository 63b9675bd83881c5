#include "oracle.hpp"

#include <thread>

using namespace lambda;

TEST_CASE("threads that hash, compare and substitute in shared nodes get what one thread gets") {
  constexpr unsigned count = 120;
  const auto results = [](const Writer& w) {
    std::vector<std::size_t> found;
    for (unsigned seed = 0; seed != count; ++seed) {
      const Term term = random_term(w, {seed, seed});
      const Term other = random_term(w, {seed, seed + 1});
      for (const pleach::Compare& options : all_options) {
        found.push_back(structural_hash(term, options));
        found.push_back(structural_equal(term, other, options) ? 1 : 0);
      }
      found.push_back(free_variables(term).size());
      found.push_back(hash_value(strip(substitute(term, w.a, w.b))));
    }
    return found;
  };
  const Writer shared;
  std::array<std::vector<std::size_t>, 4> found;
  std::vector<std::thread> threads;
  for (std::vector<std::size_t>& mine : found) {
    threads.emplace_back([&] { mine = results(shared); });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  const std::vector<std::size_t> expected = results(Writer{});
  for (const std::vector<std::size_t>& theirs : found) {
    CHECK(theirs == expected);
  }
}

TEST_CASE("threads strip shared nodes while others collect the results") {
  const Writer w;
  Terms terms;
  std::vector<std::size_t> expected;
  for (unsigned seed = 0; seed != 20; ++seed) {
    terms.push_back(random_term(w, {seed, seed}));
    expected.push_back(hash_value(strip(random_term(Writer{}, {seed, seed}))));
  }
  w.nodes.collect();
  const std::size_t before = w.nodes.size();
  std::atomic<int> collections = 0;
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) {
    thread = std::thread{[&] {
      while (collections < 200) {
        for (std::size_t i = 0; i != terms.size(); ++i) {
          wrong += hash_value(strip(terms[i])) != expected[i] ? 1 : 0;
        }
        w.nodes.collect();
        ++collections;
      }
    }};
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  w.nodes.collect();
  CHECK(wrong == 0);
  CHECK(w.nodes.size() == before);
}

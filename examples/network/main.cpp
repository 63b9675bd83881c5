// Evaluates a small network, changes one weight, and shows which nodes ran again.

#include <pleach/tensor.hpp>

#include <iomanip>
#include <iostream>
#include <random>
#include <unordered_map>
#include <unordered_set>
#include <utility>

using namespace pleach;
using namespace pleach::tensor;

namespace {

Tensor random_tensor(const Shape& shape, unsigned seed) {
  std::mt19937 random{seed};
  return Tensor::build<float>(shape, [&](std::span<float> elements) {
    for (float& element : elements) element = static_cast<float>(random() % 17) / 8 - 1;
  });
}

Tensor with_first_element(const Tensor& tensor, float value) {
  const std::span<const float> old = tensor.elements<float>();
  std::vector<float> elements(old.begin(), old.end());
  elements.front() = value;
  return Tensor::of<float>(tensor.shape(), elements);
}

}  // namespace

int main() {
  Factory nodes;
  Engine engine{nodes};
  unsigned seed = 0;
  const auto input = [&](const std::string& name, const Shape& shape) {
    const Tensor value = random_tensor(shape, ++seed);
    engine.set<Feed>(name, value);
    return variable(nodes, name, type_of(value));
  };

  // Two branches read one image, and a dense layer reads their sum.
  const Expr image = input("image", {1, 1, 8, 8});
  const Expr w1 = input("w1", {4, 1, 3, 3});
  const Expr b1 = input("b1", {4, 1, 1});
  const Expr w2 = input("w2", {4, 1, 3, 3});
  const Expr dense = input("dense", {36, 3});

  const Expr left = relu(conv(image, w1) + b1);
  const Expr right = relu(conv(image, w2));
  const Expr pooled = max_pool(left + right, {2, 2}, {{"strides", Integers{2, 2}}});
  const Expr scores = matmul(reshape(pooled, {1, -1}), dense);

  std::unordered_set<Ref<>> ran;
  engine.observe([&](const QueryCall& call) {
    if (const auto* keys = call.keys<compute>()) ran.insert(std::get<0>(*keys));
  });

  const auto evaluate_and_show = [&](const char* title) {
    ran.clear();
    const Tensor result = engine.get<evaluate>(scores);
    std::cout << title << '\n' << std::left;
    std::unordered_map<Ref<>, std::string> names;
    int operations = 0;
    for (const Ref<>& node : post_order(scores)) {
      if (const auto leaf = as<Variable>(node)) names[node] = leaf->name;
      if (const auto leaf = as<Constant>(node)) names[node] = to_text(leaf->value);
      const auto operation = as<Operation>(node);
      if (!operation) continue;
      names[node] = 't' + std::to_string(++operations);
      std::cout << "  " << std::setw(8) << (ran.contains(node) ? "RAN" : "reused") << names[node]
                << " = " << operation->name;
      const char* separator = "(";
      for (const Expr& each : operation->inputs) {
        std::cout << std::exchange(separator, ", ") << names[each];
      }
      std::cout << ")\n";
    }
    std::cout << "  " << ran.size() << " of " << operations
              << " nodes ran; scores = " << to_text(result) << "\n\n";
  };

  evaluate_and_show("The first evaluation:");

  engine.set<Feed>("w2", with_first_element(engine.get<evaluate>(w2), 2));
  evaluate_and_show("After changing one weight in w2:");

  engine.set<Feed>("dense", with_first_element(engine.get<evaluate>(dense), 2));
  evaluate_and_show("After changing one weight in dense:");
}

// usage: onnx MODEL INPUT.pb
//
// Optimises a model that has one input, and checks that it still computes the same.
#include <pleach/onnx.hpp>

#include <iostream>

int main(int argc, char** argv) {
  namespace onnx = pleach::onnx;
  if (argc != 3) {
    std::cerr << "usage: onnx MODEL INPUT.pb\n";
    return 2;
  }
  const std::filesystem::path model_file = argv[1], input_file = argv[2];

  const onnx::Document original = onnx::read_document(model_file);
  const onnx::Document smaller = onnx::optimize(original, {.freeze_initializers = true}).document;
  std::cout << onnx::hash(original) << '\n' << to_string(onnx::diff(original, smaller));

  pleach::Factory nodes;
  const onnx::Model before = onnx::to_model(nodes, original);
  const onnx::Model after = onnx::to_model(nodes, smaller);
  const onnx::Feeds feeds{
      {after.function->inputs.at(0)->name, onnx::read_tensor(input_file).value}};

  onnx::Runner runner{nodes};
  const onnx::Evaluation run = runner.run(before, feeds);
  std::cout << pleach::to_text(run.outputs) << ", from " << run.computed << " operators\n";

  const onnx::Comparison found = onnx::compare(runner, before, feeds, after, feeds);
  std::cout << to_string(found);  // The runner has all of `before` already.
  return found.agree() && found.computed_a == 0 && run.computed != 0 ? 0 : 1;
}

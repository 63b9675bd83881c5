#include <pleach/persist/save.hpp>
#include <pleach/rewrite/rewrite.hpp>
#include <pleach/tensor/evaluate.hpp>

#include "tensor/operators/layout/layout.hpp"
#include "tensor/operators/shapes.hpp"
#include "tensor/operators/steps.hpp"

// The body of a Loop is a saved `Function`, so that an operation stays plain data. It runs in an
// engine of its own, which computes only once what no step changes.

namespace pleach::tensor::operators {
namespace {

constexpr std::int64_t most_steps = 10'000'000;

std::size_t carried_count(const Operands& in) {
  return in.output_count() - in.get<Integers>("scanned").size();
}

std::vector<Type> type_rule(const Operands& in) {
  in.get<std::string>("body");
  if (in.get<Integers>("scanned").size() > in.output_count() || 2 + carried_count(in) > in.size()) {
    throw Error("each output must be scanned, or have an input to start from");
  }
  for (const std::size_t index : {0, 1}) {
    if (!in.given(index)) continue;
    check_single(in.type(index), index == 0 ? "the count" : "the condition");
    if (in.type(index).element != (index == 0 ? ElementType::int64 : ElementType::boolean)) {
      throw Error("the count must be int64, and the condition bool");
    }
  }
  std::vector<Type> types;
  for (std::size_t index = 0; index < carried_count(in); ++index)
    types.push_back(unranked(in.type(2 + index).element));
  for (const std::int64_t element : in.get<Integers>("scanned"))
    types.push_back(unranked(element_named(element, "an output of")));
  return types;
}

// The values of one output at each step, one after another.
class Scan {
 public:
  // The shape is for when there is no step.
  Scan(ElementType element, Shape shape) : element_{element}, shape_{std::move(shape)} {}

  void add(const Tensor& value, std::size_t max_result) {
    if (steps_++ == 0) shape_ = value.shape();
    if (value.element_type() != element_ || value.shape() != shape_) {
      throw Error("a scanned output must keep its type, and cannot be " +
                  to_string(type_of(value)) + " at step " + std::to_string(steps_ - 1));
    }
    // Making the whole refuses it, before anything is copied.
    if (bytes_.size() + value.bytes().size() > max_result) whole(max_result);
    bytes_.insert(bytes_.end(), value.bytes().begin(), value.bytes().end());
  }

  Tensor whole(std::size_t max_result) const {
    Shape shape = shape_;
    shape.insert(shape.begin(), steps_);
    return Steps{max_result}.build(element_, shape, [this](std::span<std::byte> all) {
      std::copy(bytes_.begin(), bytes_.end(), all.begin());
    });
  }

 private:
  ElementType element_;
  Shape shape_;
  std::int64_t steps_ = 0;
  std::vector<std::byte> bytes_;
};

std::vector<Scan> scans_of(const Operands& in) {
  const Integers& ranks = in.get<Integers>("scanned_ranks");
  std::span<const std::int64_t> sizes = in.get<Integers>("scanned_sizes");
  std::vector<Scan> scans;
  for (const std::int64_t element : in.get<Integers>("scanned")) {
    const std::int64_t rank = std::clamp<std::int64_t>(
        scans.size() < ranks.size() ? ranks[scans.size()] : 0, 0, std::ssize(sizes));
    scans.emplace_back(element_named(element, ""), Shape(sizes.begin(), sizes.begin() + rank));
    sizes = sizes.subspan(rank);
  }
  return scans;
}

// Whatever types its variables declare, they take any shape and the element types of `values`.
Ref<Function> load_body(Factory& nodes, const Operands& in, const std::vector<Tensor>& values) {
  const Ref<Function> body = load<Function>(nodes, in.get<std::string>("body"));
  if (body->inputs.size() != values.size() || body->outputs.size() != 1 + in.output_count()) {
    throw Error("its body must have " + support::counted(values.size(), "input") + " and " +
                support::counted(1 + in.output_count(), "output"));
  }
  std::unordered_map<Ref<Variable>, Ref<Variable>> retyped;
  for (std::size_t index = 0; index < values.size(); ++index) {
    retyped[body->inputs[index]] =
        nodes.make<Variable>(std::to_string(index), unranked(values[index].element_type()));
  }
  return rewrite(body, [&](const Ref<Variable>& each) {
    return retyped.contains(each) ? retyped[each] : each;
  });
}

std::vector<Tensor> run_loop(const Operands& in, std::size_t max_result) {
  std::vector<Tensor> values{Tensor::of<std::int64_t>({}, {0}),
                             in.given(1) ? in[1] : Tensor::of<bool>({}, {true})};
  for (std::size_t index = 2; index < in.size(); ++index) values.push_back(in[index]);
  Engine engine;
  engine.set<MaxResult>(max_result);
  const Ref<Function> body = load_body(engine.factory(), in, values);
  const std::size_t carried = carried_count(in);
  std::vector<Scan> scans = scans_of(in);

  const std::int64_t count =
      in.given(0) ? Indices{in[0]}[0] : std::numeric_limits<std::int64_t>::max();
  for (std::int64_t step = 0; step < count && values[1].elements<bool>()[0]; ++step) {
    if (step == most_steps)
      throw Error("it has not ended after " + std::to_string(most_steps) + " steps");
    values[0] = Tensor::of<std::int64_t>({}, {step});
    for (std::size_t index = 0; index < (step == 0 ? values.size() : 2 + carried); ++index) {
      engine.set<Feed>(std::to_string(index), values[index]);
    }
    for (std::size_t index = 0; index < body->outputs.size(); ++index) {
      const Tensor value =
          support::located([&] { return "at step " + std::to_string(step); },
                           [&] { return engine.get<evaluate>(body->outputs[index]); });
      index <= carried ? void(values[1 + index] = value)
                       : scans[index - 1 - carried].add(value, max_result);
    }
    check_single(type_of(values[1]), "the body's condition");
  }
  std::vector<Tensor> results(values.begin() + 2,
                              values.begin() + 2 + static_cast<std::ptrdiff_t>(carried));
  for (const Scan& scan : scans) results.push_back(scan.whole(max_result));
  return results;
}

}  // namespace

Operator loop() {
  return {.name = "Loop",
          .inputs = {2, max_parts},
          .outputs = {1, max_parts},
          .attributes = {{"body", AttributeType::string},
                         {"scanned", AttributeType::integers, Integers{}},
                         {"scanned_ranks", AttributeType::integers, Integers{}},
                         {"scanned_sizes", AttributeType::integers, Integers{}}},
          .type_rule = type_rule,
          .procedure = run_loop};
}

}  // namespace pleach::tensor::operators

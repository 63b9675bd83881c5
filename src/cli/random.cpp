#include "cli/random.hpp"

#include "support/errors.hpp"
#include "support/numbers.hpp"
#include "tensor/widening.hpp"

#include <random>

namespace pleach::cli {
namespace {

using tensor::Tensor;

// Wider integers are most often indices or masks, for which 0 and 1 are safe. The distributions of
// <random> differ between libraries, so none is used.
Tensor drawn(tensor::ElementType element, const tensor::Shape& shape, std::uint64_t seed) {
  if (byte_count(element, shape) > tensor::default_max_result)
    throw Error("a random value may take at most 4 GiB");
  std::mt19937_64 bits{seed};
  return dispatch_any(element, [&]<class T>(T) {
    return Tensor::build<T>(shape, [&](std::span<T> all) {
      std::generate(all.begin(), all.end(), [&] {
        if constexpr (std::is_integral_v<T>) {
          return static_cast<T>(bits() >> (sizeof(T) == 1 && !std::is_same_v<T, bool> ? 56U : 63U));
        } else {
          return static_cast<T>(static_cast<float>(bits() >> 40U) * 0x1p-24F);
        }
      });
    });
  });
}

const std::string* name_of_axis(const tensor::Variable& input, std::size_t axis) {
  const auto* named = std::get_if<tensor::Symbolic>(&input.type.shape[axis]);
  return named != nullptr ? &named->symbol->name : nullptr;
}

// What `--dim` calls it, whether or not it has a name.
std::string key_of_axis(const tensor::Variable& input, std::size_t axis) {
  return input.name + ':' + std::to_string(axis);
}

}  // namespace

RandomInputs::RandomInputs(std::uint64_t seed, const std::vector<std::string>& dimensions)
    : seed_{seed} {
  for (const std::string& text : dimensions) {
    const std::size_t sign = text.rfind('=');
    const auto size =
        sign != text.npos ? support::number_in<std::int64_t>(text.substr(sign + 1)) : std::nullopt;
    if (sign == 0 || !size || *size < 0)
      throw Error("--dim " + to_text(text) + " is not like batch=2");
    sizes_[*unused_.insert(text.substr(0, sign)).first] = *size;
  }
}

std::int64_t RandomInputs::size_of(const tensor::Variable& input, std::size_t axis) {
  const auto* fixed =
      axis < input.type.shape.size() ? std::get_if<std::int64_t>(&input.type.shape[axis]) : nullptr;
  if (fixed != nullptr) return *fixed;
  const std::string* name = input.type.ranked ? name_of_axis(input, axis) : nullptr;
  open_.insert(name != nullptr ? *name : key_of_axis(input, axis));
  for (const std::string& key : {key_of_axis(input, axis), name != nullptr ? *name : ""}) {
    if (sizes_.contains(key)) return unused_.erase(key), sizes_[key];
  }
  return 1;
}

std::vector<std::string> RandomInputs::complete(const onnx::Model& model, onnx::Feeds& feeds) {
  for (const Ref<tensor::Variable>& input : model.function->inputs) {
    const auto given = feeds.find(input->name);
    const tensor::Shape known = given != feeds.end() ? given->second.shape() : tensor::Shape{};
    for (std::size_t axis = 0; axis < input->type.shape.size(); ++axis) {
      const std::string* name = name_of_axis(*input, axis);
      const auto stated = sizes_.find(key_of_axis(*input, axis));
      if (name != nullptr && (axis < known.size() || stated != sizes_.end())) {
        sizes_.try_emplace(*name, axis < known.size() ? known[axis] : stated->second);
      }
    }
  }
  std::vector<std::string> lines;
  std::uint64_t place = 0;
  for (const Ref<tensor::Variable>& input : model.function->inputs) {
    place += input->fallback ? 0 : 1;
    if (input->fallback || feeds.contains(input->name)) continue;
    if (!input->type.ranked) open_.insert(key_of_axis(*input, 0));
    tensor::Shape shape;
    while (input->type.ranked ? shape.size() < input->type.shape.size()
                              : sizes_.contains(key_of_axis(*input, shape.size()))) {
      shape.push_back(size_of(*input, shape.size()));
    }
    // An input of a name that an earlier model has gets the same value.
    const auto earlier = drawn_.find(input->name);
    if (earlier == drawn_.end() ||
        !fits(input->type.element, earlier->second.shape(), input->type)) {
      drawn_[input->name] = support::about("input", input->name, [&] {
        return drawn(input->type.element, shape, seed_ * 0x9e3779b97f4a7c15 + place);
      });
      const bool is_open = !fixed_shape(input->type);
      lines.push_back("random " + to_text(input->name) + ": " +
                      to_string(type_of(drawn_[input->name])) +
                      (is_open ? ", for " + to_string(input->type) : ""));
    }
    feeds[input->name] = converted(drawn_[input->name], input->type.element);
  }
  return lines;
}

void RandomInputs::check_used() const {
  if (unused_.empty()) return;
  const auto quoted = [](const std::string& name) { return to_text(name); };
  throw Error("no input that is drawn at random has an open dimension " +
              to_text(*unused_.begin()) +
              (open_.empty() ? "; all their sizes are fixed"
                             : "; the open ones are " + support::joined(open_, quoted)));
}

}  // namespace pleach::cli

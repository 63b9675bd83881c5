#include "tensor/operators/math/activations.hpp"
#include "tensor/operators/math/gemm.hpp"
#include "tensor/operators/math/math.hpp"
#include "tensor/operators/operands.hpp"
#include "tensor/operators/shapes.hpp"

#include <limits>

// RNN, GRU and LSTM. One product gives the input's part of every gate at every step, and then each
// step adds the state's.

namespace pleach::tensor::operators {
namespace {

// Each is its number of gates.
enum class Cell { plain = 1, gated = 3, with_memory = 4 };
enum Input : std::size_t {
  data,
  weights,
  recurrence,
  biases,
  lengths,
  first_hidden,
  first_memory,
  peepholes
};

struct Activation {
  std::string_view name;
  double (*apply)(double x, double alpha, double beta);
  int settings = 0;
  float alpha = 0, beta = 0;

  double operator()(double x) const { return apply(x, alpha, beta); }
};

constexpr std::array known_activations{
    Activation{"Sigmoid", [](double x, double, double) { return 1 / (1 + std::exp(-x)); }},
    Activation{"Tanh", [](double x, double, double) { return std::tanh(x); }},
    Activation{"Relu", [](double x, double, double) { return std::max(x, 0.0); }},
    Activation{"Affine", [](double x, double a, double b) { return a * x + b; }, 2, 1},
    Activation{"ScaledTanh", [](double x, double a, double b) { return a * std::tanh(b * x); }, 2,
               1, 1},
    Activation{"Elu", activations::elu, 1, 1},
    Activation{"HardSigmoid", activations::hard_sigmoid, 2, 0.2F, 0.5F},
    Activation{"LeakyRelu", activations::leaky_relu, 1, 0.01F},
    Activation{"Softplus", activations::softplus},
    Activation{"Softsign", activations::softsign},
    Activation{"ThresholdedRelu", activations::thresholded_relu, 1, 1}};

enum class Direction { forward, reverse, both };

Direction direction_of(const Operands& in) {
  return named_option<Direction>(in, "direction", {"forward", "reverse", "bidirectional"});
}

// Those of one direction. Each that has a setting takes the next from its list.
std::vector<Activation> activations_of(const Operands& in, Cell cell, std::int64_t direction) {
  std::vector<Activation> chosen{known_activations[0], known_activations[1], known_activations[1]};
  cell == Cell::plain ? void(chosen = {chosen[1]})
                      : chosen.resize(cell == Cell::gated ? 2 : 3, chosen[0]);
  const auto* names = in.find<std::vector<std::string>>("activations");
  if (names == nullptr) return chosen;
  const std::size_t needed = chosen.size() * static_cast<std::size_t>(direction + 1);
  if (names->size() < needed)
    throw Error("activations must have " + support::counted(chosen.size(), "name") +
                " for each direction");
  std::array<std::size_t, 2> used{};
  for (std::size_t index = 0; index < needed; ++index) {
    const auto* found =
        std::find_if(known_activations.begin(), known_activations.end(),
                     [&](const Activation& each) { return each.name == (*names)[index]; });
    if (found == known_activations.end())
      throw Error("there is no activation " + to_text((*names)[index]));
    Activation& activation = chosen[index % chosen.size()] = *found;
    for (int setting = 0; setting < found->settings; ++setting) {
      const auto* list =
          in.find<std::vector<float>>(setting == 0 ? "activation_alpha" : "activation_beta");
      if (list != nullptr && used[setting] < list->size())
        (setting == 0 ? activation.alpha : activation.beta) = (*list)[used[setting]++];
    }
  }
  return chosen;
}

template <Cell C>
std::vector<Type> type_rule(const Operands& in) {
  const ElementType element = Reals::check(in.type(data), "the element type");
  for (std::size_t index = 1; index < in.size(); ++index) {
    if ((index <= recurrence || in.given(index)) &&
        in.type(index).element != (index == lengths ? ElementType::int32 : element)) {
      throw Error("sequence_lens must be int32, and all else of one element type");
    }
  }
  const bool is_batch_first = flag(in, "layout");
  const std::int64_t directions = direction_of(in) == Direction::both ? 2 : 1;
  activations_of(in, C, directions - 1);
  check_shape(in.type(data), Dimensions(3), "X");
  check_shape(in.type(recurrence), Dimensions(3), "R");
  const Dimensions x = shape_or_unknown(in.type(data), 3);
  const Dimension &steps = x[is_batch_first ? 1 : 0], &batch = x[is_batch_first ? 0 : 1];
  const auto* stated = in.find<std::int64_t>("hidden_size");
  const Dimension hidden =
      stated != nullptr ? checked_extent(*stated) : shape_or_unknown(in.type(recurrence), 3)[2];
  const auto times = [&](std::int64_t count) { return product_of(Dimensions{hidden, count}); };
  constexpr auto gates = static_cast<std::int64_t>(C);
  const Dimensions state = is_batch_first ? Dimensions{batch, directions, hidden}
                                          : Dimensions{directions, batch, hidden};
  const std::vector<std::pair<const char*, Dimensions>> expected{
      {"W", {directions, times(gates), x[2]}},
      {"R", {directions, times(gates), hidden}},
      {"B", {directions, times(2 * gates)}},
      {"sequence_lens", {batch}},
      {"initial_h", state},
      {"initial_c", state},
      {"P", {directions, times(3)}}};
  for (std::size_t index = 1; index < in.size(); ++index) {
    if (index <= recurrence || in.given(index))
      check_shape(in.type(index), expected[index - 1].second, expected[index - 1].first);
  }
  std::vector<Type> types(in.output_count(), {element, state});
  types[0].shape.insert(types[0].shape.begin() + (is_batch_first ? 1 : 0), steps);
  return types;
}

// One direction of one call.
template <class T>
class Sweep {
 public:
  Sweep(const Operands& in, Results& out, Cell cell, std::int64_t direction)
      : in_{in},
        out_{out},
        cell_{cell},
        direction_{direction},
        activations_{activations_of(in, cell, direction)} {}

  void run(bool reverses) {
    const std::int64_t depth = in_[data].shape()[2];
    Multiplier<T>{depth, width_, widest_instructions(), out_}.multiply(
        {in_[data].template elements<T>().data(), steps_ * batch_, depth},
        Matrix<T>{own(weights, width_ * depth), depth, width_, depth, true}, from_input_);
    for (std::int64_t row = 0; row < batch_; ++row) {
      copy_state(first_hidden, row, hidden_);
      copy_state(first_memory, row, memory_);
    }
    for (std::int64_t step = 0; step < steps_; ++step) advance(step, reverses);
    for (std::size_t output = 1; output < in_.output_count(); ++output) {
      for (std::int64_t row = 0; row < batch_; ++row) {
        T* const to = out_.elements<T>(output).data() + state_at(row);
        length(row) == 0 ? std::fill_n(to, size_, T{})
                         : std::copy_n((output == 1 ? hidden_ : memory_) + row * size_, size_, to);
      }
    }
  }

 private:
  const T* own(Input input, std::int64_t count) const {
    return in_.given(input) ? in_[input].template elements<T>().data() + direction_ * count
                            : nullptr;
  }
  T* scratch(const Shape& shape) { return out_.scratch<T>(element_count(shape)).data(); }

  std::int64_t state_at(std::int64_t row) const {
    return (is_batch_first_ ? row * directions_ + direction_ : direction_ * batch_ + row) * size_;
  }

  void copy_state(Input input, std::int64_t row, T* to) const {
    in_.given(input) ? std::copy_n(in_[input].template elements<T>().data() + state_at(row), size_,
                                   to + row * size_)
                     : std::fill_n(to + row * size_, size_, T{});
  }

  std::int64_t length(std::int64_t row) const {
    const std::int64_t given = in_.given(lengths) ? Indices{in_[lengths]}[row] : steps_;
    if (given < 0 || given > steps_)
      throw Error("a sequence of " + std::to_string(given) + " steps does not fit the input");
    return given;
  }

  double bias(int which, std::int64_t at) const {
    return biases_ != nullptr ? biases_[which * width_ + at] : 0;
  }
  double gate(std::size_t activation, double x) const {
    return activations_[activation](std::min(std::max(x, -clip_), clip_));
  }

  // Calls `visit(row, time, input's part, state's part)` for each sequence that has not ended.
  template <class Visit>
  void for_each_row(std::int64_t step, bool reverses, const Visit& visit) {
    for (std::int64_t row = 0; row < batch_; ++row) {
      if (step >= length(row)) continue;
      const std::int64_t time = reverses ? length(row) - 1 - step : step;
      const T* const input =
          from_input_ + (is_batch_first_ ? row * steps_ + time : time * batch_ + row) * width_;
      const T* const state = from_state_ + row * width_;
      visit(
          row, time, [&](std::int64_t at) { return input[at] + bias(0, at); },
          [&](std::int64_t at) { return state[at] + bias(1, at); });
    }
  }

  void advance(std::int64_t step, bool reverses) {
    const T* const matrix = own(recurrence, width_ * size_);
    by_state_.multiply({hidden_, batch_, size_}, Matrix<T>{matrix, size_, width_, size_, true},
                       from_state_);
    const bool resets_first =
        cell_ == Cell::gated && in_.get<std::int64_t>("linear_before_reset") == 0;
    if (resets_first) {
      // A GRU has no memory, so that holds the state after its reset.
      for_each_row(step, reverses,
                   [&](std::int64_t row, std::int64_t, const auto& input, const auto& state) {
                     for (std::int64_t at = 0; at < size_; ++at) {
                       memory_[row * size_ + at] =
                           static_cast<T>(gate(0, input(size_ + at) + state(size_ + at)) *
                                          hidden_[row * size_ + at]);
                     }
                   });
      by_reset_.multiply({memory_, batch_, size_},
                         Matrix<T>{matrix + 2 * size_ * size_, size_, size_, size_, true},
                         from_reset_);
    }
    T* const all = out_.elements<T>().data();
    for_each_row(
        step, reverses,
        [&](std::int64_t row, std::int64_t time, const auto& input, const auto& state) {
          const auto sum = [&](std::int64_t index, std::int64_t at) {
            return input(index * size_ + at) + state(index * size_ + at);
          };
          T* const hidden = hidden_ + row * size_;
          for (std::int64_t at = 0; at < size_; ++at) {
            if (cell_ == Cell::gated) {
              const double past = resets_first
                                      ? from_reset_[row * size_ + at] + bias(1, 2 * size_ + at)
                                      : gate(0, sum(1, at)) * state(2 * size_ + at);
              const double update = gate(0, sum(0, at));
              hidden[at] = static_cast<T>((1 - update) * gate(1, input(2 * size_ + at) + past) +
                                          update * hidden[at]);
            } else {
              hidden[at] = static_cast<T>(cell_ == Cell::plain
                                              ? gate(0, sum(0, at))
                                              : remember(memory_[row * size_ + at], at, sum));
            }
          }
          const std::int64_t place = is_batch_first_
                                         ? (row * steps_ + time) * directions_ + direction_
                                         : (time * directions_ + direction_) * batch_ + row;
          std::copy_n(hidden, size_, all + place * size_);
        });
  }

  // The gates of an LSTM are in the order input, output, forget and cell.
  template <class Sum>
  double remember(T& memory, std::int64_t at, const Sum& sum) const {
    const auto opening = [&](std::int64_t index) {
      return gate(0, sum(index, at) +
                         (peepholes_ != nullptr ? peepholes_[index * size_ + at] * memory : 0));
    };
    const double input = opening(0), forget = is_coupled_ ? 1 - input : opening(2);
    memory = static_cast<T>(forget * memory + input * gate(1, sum(3, at)));
    return opening(1) * activations_[2](memory);
  }

  const Operands& in_;
  Results& out_;
  Cell cell_;
  std::int64_t direction_;
  std::vector<Activation> activations_;
  bool is_batch_first_ = flag(in_, "layout");
  bool is_coupled_ = cell_ == Cell::with_memory && in_.get<std::int64_t>("input_forget") != 0;
  double clip_ = in_.find<float>("clip") != nullptr ? in_.get<float>("clip")
                                                    : std::numeric_limits<double>::infinity();
  std::int64_t steps_ = in_[data].shape()[is_batch_first_ ? 1 : 0],
               batch_ = in_[data].shape()[is_batch_first_ ? 0 : 1];
  std::int64_t directions_ = in_[recurrence].shape()[0], width_ = in_[recurrence].shape()[1],
               size_ = in_[recurrence].shape()[2];
  const T *biases_ = own(biases, 2 * width_), *peepholes_ = own(peepholes, 3 * size_);
  T *from_input_ = scratch({steps_, batch_, width_}), *from_state_ = scratch({batch_, width_}),
    *from_reset_ = scratch({batch_, size_});
  T *hidden_ = scratch({batch_, size_}), *memory_ = scratch({batch_, size_});
  Multiplier<T> by_state_{size_, width_, widest_instructions(), out_},
      by_reset_{size_, size_, widest_instructions(), out_};
};

void run_cells(const Operands& in, Results& out, Cell cell) {
  Reals::dispatch(in.type(data), [&]<class T>(T) {
    const std::span<T> all = out.elements<T>();
    std::fill(all.begin(), all.end(), T{});
    Sweep<T>{in, out, cell, 0}.run(direction_of(in) == Direction::reverse);
    if (direction_of(in) == Direction::both) Sweep<T>{in, out, cell, 1}.run(true);
  });
}

template <Cell C>
Operator recurrent(std::string name, std::vector<Parameter> attributes) {
  using enum AttributeType;
  attributes.insert(attributes.end(), {{"activation_alpha", reals},
                                       {"activation_beta", reals},
                                       {"activations", strings},
                                       {"clip", real},
                                       {"direction", string, "forward"},
                                       {"hidden_size", integer},
                                       {"layout", integer, 0}});
  return {.name = std::move(name),
          .inputs = {3, C == Cell::with_memory ? 8 : 6},
          .outputs = {1, C == Cell::with_memory ? 3 : 2},
          .attributes = std::move(attributes),
          .type_rule = type_rule<C>,
          .kernel = [](const Operands& in, Results& out) { run_cells(in, out, C); }};
}

}  // namespace

std::vector<Operator> recurrent_operators() {
  return {recurrent<Cell::plain>("RNN", {}),
          recurrent<Cell::gated>("GRU", {{"linear_before_reset", AttributeType::integer, 0}}),
          recurrent<Cell::with_memory>("LSTM", {{"input_forget", AttributeType::integer, 0}})};
}

}  // namespace pleach::tensor::operators

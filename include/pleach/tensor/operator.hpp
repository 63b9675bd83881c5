#pragma once

#include <pleach/tensor/nodes.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pleach::tensor {

class Operands;
class Results;

namespace detail {
class Arena;
class Machine;
struct Call;
}  // namespace detail

/// The most bytes that one output of an operator, or all of its scratch memory, may take unless a
/// caller says otherwise: 4 GiB.
inline constexpr std::size_t default_max_result = std::size_t{4} << 30U;

/// The alternatives of `Attribute`, in order.
enum class AttributeType : std::uint8_t { integer, real, string, tensor, integers, reals, strings };

/// An attribute that an operator takes, and its value when an operation leaves it out.
struct Parameter {
  std::string name;                        ///< As operations spell it.
  AttributeType type;                      ///< The kind of value that it takes.
  std::optional<Attribute> fallback = {};  ///< Its default, if it has one.

  friend bool operator==(const Parameter& a, const Parameter& b) {
    return a.name == b.name && a.type == b.type && Equal{}(a.fallback, b.fallback);
  }
};

/// How many inputs or outputs an operator may have.
struct Arity {
  ///@{
  /// The bounds, both of which are allowed.
  std::size_t least = 1;
  std::size_t most = least;
  ///@}

  friend bool operator==(const Arity&, const Arity&) = default;
};

/// All that is known of an operator. Both functions refuse by throwing `Error`.
struct Operator {
  std::string name;  ///< What operations call it.
  /// Raise it whenever the operator's results change, so that stored results can be told apart.
  std::uint32_t version = 1;
  ///@{
  /// How many inputs it takes, and how many outputs it gives.
  Arity inputs = {};
  Arity outputs = {};
  ///@}
  std::vector<Parameter> attributes = {};  ///< Every attribute that it takes.
  /// Checks the operands and gives the type of each output. Given every input's value, it must
  /// fix every dimension. Where it does so without a value, checks of that value are the kernel's.
  std::vector<Type> (*type_rule)(const Operands&) = nullptr;
  /// Writes every element of every output. It sees only operands that the type rule accepted, and
  /// is not called when no output has any elements. It must not keep an operand.
  void (*kernel)(const Operands&, Results&) = nullptr;
  /// Whether the operands alone decide the results. If not, every call needs an `identity`.
  bool is_pure = true;
  /// Whether the one output is just the first input's elements. It then needs no kernel.
  bool is_view = false;
  /// Whether the inputs are a condition, a value for each output if it holds, and a value for each
  /// if it does not. Only the condition, one bool, and the values chosen are then evaluated, and
  /// it needs no kernel.
  bool is_choice = false;
  /// Whether the kernel knows only the element types of `dispatch`. It is then given any other as
  /// float32, int32 or int64, and its results are cast back. A uint64 must be below 2^63.
  bool widens = false;
  /// Stands in for the kernel where the shapes of the results are known only once they have been
  /// computed, so that the type rule leaves them open. It must refuse a result over `max_result`.
  std::vector<Tensor> (*procedure)(const Operands&, std::size_t max_result) = nullptr;

  /// The attribute called `attribute`, or null. Linear in their number.
  const Parameter* parameter(std::string_view attribute) const noexcept;

  /// Throws `Error` if `operation` has the wrong number of inputs or outputs, has an attribute that
  /// is unknown or of the wrong type, or lacks an identity that it needs. Reads no tensor.
  void check(const Operation& operation) const;

  /// Computes the outputs of `operation` from the values of its inputs, with no engine. Throws
  /// `Error`, naming the operator and its inputs' types, if they are refused or an output or the
  /// scratch memory would take more than `max_result` bytes, before that is allocated.
  std::vector<Tensor> run(const Operation& operation, const std::vector<Tensor>& values,
                          std::size_t max_result = default_max_result) const;

  friend bool operator==(const Operator&, const Operator&) = default;
};

/// Operators by name.
using Operators = std::map<std::string, Operator, std::less<>>;

/// The operators of ONNX that Pleach has. The table is built once and never changes.
const Operators& standard_operators();

/// One input of an operation: its type, and its value if that is known.
struct Operand {
  Type type;  ///< As far as it is known.
  /// Empty while only types are inferred, unless the input is constant.
  std::optional<Tensor> value = {};
  /// What is known of each element of a short list of integers whose `value` is not, such as a
  /// shape with a symbolic batch size.
  std::optional<std::vector<Dimension>> elements = {};
};

/// What a type rule or a kernel is given: the inputs and attributes of one operation.
class Operands {
 public:
  /// Refers to `definition` and `operation`, which must outlive it. Throws as `Operator::check`
  /// does, and unless there is one operand for each input.
  Operands(const Operator& definition, const Operation& operation, std::vector<Operand> inputs);

  /// The number of inputs. O(1).
  std::size_t size() const noexcept { return inputs_.size(); }

  /// The number of outputs that the operation asks for. O(1).
  std::size_t output_count() const noexcept { return operation_->output_count; }

  /// The type of an input. O(1). Throws `Error` if there is no such input.
  const Type& type(std::size_t index) const { return at(index).type; }

  /// Whether an optional input is there: one is left out by ending the list before it, or by
  /// passing `Tensor{}`, which is float32[0]. O(1).
  bool given(std::size_t index) const {
    return index < size() &&
           !(type(index).element == ElementType::float32 && type(index).shape.size() == 1 &&
             type(index).shape[0] == Dimension{0});
  }

  /// An input, with all that is known of it. O(1). Throws as `type` does.
  const Operand& at(std::size_t index) const;

  /// Whether an input's value is known; in a kernel, it always is. O(1). Throws as `type` does.
  bool known(std::size_t index) const { return at(index).value.has_value(); }

  /// The value of an input. O(1). Throws `Error` unless it is known.
  const Tensor& operator[](std::size_t index) const;

  /// An attribute, or else its fallback; null if it has neither, or is not a `T`. Never throws.
  template <class T>
  const T* find(std::string_view name) const noexcept {
    return std::get_if<T>(lookup(name));
  }

  /// The same for an attribute that is required: throws `Error` where `find` gives null.
  template <class T>
  const T& get(std::string_view name) const {
    if (const T* value = find<T>(name)) return *value;
    throw Error("the attribute " + std::string{name} + " is required");
  }

 private:
  friend detail::Call;

  const Attribute* lookup(std::string_view name) const noexcept;

  const Operator* definition_;
  const Operation* operation_;
  std::vector<Operand> inputs_;
  const Operands* unwidened_ = nullptr;  // if these are widened for a kernel
};

/// Where a kernel puts its outputs, whose types the type rule has given. Each member throws
/// `Error` if there is no such output.
class Results {
 public:
  /// The shape of an output. O(1).
  const Shape& shape(std::size_t index = 0) const { return slots_[checked(index)].shape; }

  /// An output's elements, uninitialised, to be written. Throws `Error` if they are not `T`s.
  template <Element T>
  std::span<T> elements(std::size_t index = 0) {
    return allocate(index).writable<T>();
  }

  /// The same as bytes, whatever they are.
  std::span<std::byte> bytes(std::size_t index = 0) { return allocate(index).storage(); }

  /// Gives an output the elements of `source`, which only a `Program` copies. Throws `Error` if
  /// their type or number is not the output's.
  void share(const Tensor& source, std::size_t index = 0);

  /// Uninitialised working memory, valid until the kernel returns. A `Program` keeps it from one
  /// call to the next. Throws `Error` if all of it together is over the limit on a result.
  template <class T>
  requires std::is_trivial_v<T> std::span<T> scratch(std::size_t count) {
    return {static_cast<T*>(reserve(count, sizeof(T))), count};
  }

 private:
  friend detail::Call;
  friend detail::Machine;

  struct Slot {
    ElementType element;
    Shape shape;
    std::optional<Tensor> value = {};
    bool shared = false;
    bool written = false;
  };

  Results(const std::vector<Type>& types, std::size_t max_result,
          const detail::Arena* arena = nullptr);

  std::size_t checked(std::size_t index) const;
  Tensor uninitialised(ElementType element, const Shape& shape) const;
  const Tensor& allocate(std::size_t index);
  void* reserve(std::size_t count, std::size_t each);
  bool empty() const;
  void begin();
  void check_written() const;
  std::vector<Tensor> finish();

  std::vector<Slot> slots_;
  // Given by a program, which has also put a buffer in each slot.
  std::vector<Tensor>* lent_scratch_ = nullptr;
  std::vector<Tensor> own_scratch_;
  std::size_t scratch_used_ = 0;
  std::size_t scratch_bytes_ = 0;
  std::size_t max_result_;
  const detail::Arena* arena_;
};

}  // namespace pleach::tensor

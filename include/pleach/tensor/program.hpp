#pragma once

#include <pleach/persist/cache.hpp>
#include <pleach/tensor/operator.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace pleach::tensor {

/// How `compile` makes a program.
struct CompileOptions {
  /// The level of the pipeline, which runs `FoldConstants` and `Simplify`.
  int level = 2;
  /// Operators beside Pleach's own, or in place of them.
  Operators operators = {};
  /// If given, a program comes from here when it can, and is stored here otherwise.
  CompileCache* cache = nullptr;
  /// As for `Operator::run`. It is not saved with the program, and is no part of its key.
  std::size_t max_result = default_max_result;
};

/// A function that is optimised and scheduled for inputs of fixed types, with its buffers planned.
/// It runs without an engine, and is the fast path when every input changes on every call. One
/// thread at a time runs a program.
class Program {
 public:
  ///@{
  /// Takes over the other program.
  Program(Program&&) noexcept;
  Program& operator=(Program&&) noexcept;
  ///@}
  ~Program();

  /// The function's outputs for `inputs`, which go by position. They are ordinary tensors, and no
  /// later call changes them. After the first call it allocates no buffer, unless the outputs of
  /// the last two calls are both still held, or a shape or a choice depends on the values of the
  /// inputs. Throws `Error` for inputs of other types than it was compiled for, and as
  /// `Operator::run` does.
  std::vector<Tensor> run(const std::vector<Tensor>& inputs);

  /// How many operations the last call ran. O(1).
  std::size_t operations_run() const noexcept;

  /// The memory planned for the values between operations. O(1).
  std::size_t buffer_bytes() const noexcept;

  /// The program as bytes. They refer to the function's constants, and hold only those that
  /// compiling made. Costs a `digest` of the function.
  std::string save() const;

 private:
  friend detail::Machine;
  explicit Program(std::unique_ptr<detail::Machine> machine);

  std::unique_ptr<detail::Machine> machine_;
};

/// Compiles `function` for one type for each input, with every dimension fixed. Throws `Error` if
/// a type does not fit its input or a variable is no input, and as `infer_type` does.
Program compile(const Ref<Function>& function, const std::vector<Type>& input_types,
                const CompileOptions& options = {});

/// The key under which `compile` caches that program. Costs a `digest` of the function.
CacheKey program_key(const Ref<Function>& function, const std::vector<Type>& input_types,
                     const CompileOptions& options = {});

/// The program that `save` wrote, for a function that is structurally equal to the one compiled.
/// Throws `Error` for any other function, for damaged bytes, and if an operator is missing.
Program load_program(const Ref<Function>& function, std::string_view bytes,
                     const Operators& operators = {}, std::size_t max_result = default_max_result);

}  // namespace pleach::tensor

#pragma once

#include <pleach/onnx/document.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pleach::onnx {

/// One edit that tells two models apart.
struct Cause {
  /// What was edited, and how. `json` writes these names. `other` is for a difference that has no
  /// kind of its own, such as one in `training_info`.
  enum class Kind {
    weight_changed,
    weight_added,
    weight_removed,
    attribute_changed,
    operator_replaced,
    operator_inserted,
    operator_removed,
    rewired,
    input_changed,
    input_added,
    input_removed,
    output_changed,
    output_added,
    output_removed,
    opset_changed,
    function_changed,
    function_added,
    function_removed,
    other,
  };

  /// How two tensors of one type and shape differ. Elements are compared by their bits.
  struct Elements {
    std::uint64_t differing = 0;  ///< How many elements differ.
    std::uint64_t total = 0;      ///< How many each tensor has.
    /// Absolute. NaN if an element that differs is a NaN, and nothing for strings.
    std::optional<double> largest_difference = {};
  };

  /// An attribute and its two values as short text, each empty if it has none and no default.
  /// Long values are given where they first differ, as in `[16]: 1`.
  struct Attribute {
    std::string name;  ///< The attribute's name.
    std::string a;     ///< Its value in the first model.
    std::string b;     ///< Its value in the second.
  };

  Kind kind = Kind::other;  ///< What happened to the part.
  ///@{
  /// What each file calls the part, or empty where it has none. A node goes by its name, or else by
  /// that of its first output.
  std::string a = {};
  std::string b = {};
  ///@}
  /// One line that is safe to show on a terminal.
  std::string detail = {};
  /// For a tensor that has changed and kept its type and shape.
  std::optional<Elements> elements = {};
  /// For `attribute_changed`.
  std::optional<Attribute> attribute = {};
};

/// What `diff` finds.
struct Diff {
  /// An input or an output of the main graph that has another name.
  struct Rename {
    bool is_input = false;  ///< False for an output.
    std::string a;          ///< Its name in the first model.
    std::string b;          ///< Its name in the second.
  };

  /// Empty exactly when the models have the same `hash`, unless weights were passed over.
  std::vector<Cause> causes;
  /// They are no causes.
  std::vector<Rename> renames;
  /// How many weights changed within the tolerance. They are no causes.
  std::size_t passed_over = 0;
};

/// What `diff` lets pass.
struct DiffOptions {
  /// A floating-point weight that keeps its type and shape is passed over if no element moves by
  /// more than this. A NaN that comes or goes is never passed over.
  std::optional<double> absolute_tolerance = {};
};

/// The edits that turn `a` into `b`, without what lies downstream of them. The order of nodes has
/// no part in finding them, and names only choose between explanations. Takes time about linear in
/// the size of the models, and refuses none.
Diff diff(const Document& a, const Document& b);

/// The same, without what `options` lets pass. Throws `Error` for a tolerance that is negative or
/// not finite.
Diff diff(const Document& a, const Document& b, const DiffOptions& options);

/// A sentence that says so if the name of an input or an output has passed to another one, so that
/// callers who go by names get other results, even with no causes. Otherwise empty. Linear in the
/// renames.
std::string warning(const Diff& diff);

/// A line for each cause and each rename, any warning, and one that sums up. Over ten causes
/// come after a summary by kind. It is safe to show on a terminal. Linear in their number.
std::string to_string(const Diff& diff);

/// The same as a JSON object with `equal`, `causes`, `renames`, any `passed_over` and any
/// `warning`, and a final newline.
std::string json(const Diff& diff);

}  // namespace pleach::onnx

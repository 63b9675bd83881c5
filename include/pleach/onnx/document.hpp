#pragma once

#include <pleach/persist/linkage.hpp>
#include <pleach/reflect/error.hpp>

#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace pleach::onnx {

namespace detail {
struct Contents;
}

/// All that an ONNX file holds, whether or not Pleach can run it. It comes from `read_document` or
/// `optimize`. It never changes, a copy costs O(1), and any number of threads may use one.
class Document {
  friend detail::Contents;

  explicit Document(std::shared_ptr<const detail::Contents> contents)
      : contents_{std::move(contents)} {}

  std::shared_ptr<const detail::Contents> contents_;
};

/// Reads any valid model. External data is mapped into memory, so it must not change while in use.
/// Linear in the file's size, whatever it claims. Throws `Error`, naming the file and the cause.
Document read_document(const std::filesystem::path& file);

/// Writes a model, and replaces any file that is there only once it is whole. Tensors that were
/// external go into a new file beside it, and so do its weights if it would be over 2 GiB. Linear
/// in the model's size. Throws `Error`, naming the file and the cause.
void write_document(const std::filesystem::path& file, const Document& document);

/// The model as a program with inferred types, a line for each input, initializer, node and output.
/// Linear in the model's nodes. Throws `Error` for a node of the main graph whose operator refuses
/// its inputs' types.
std::string to_string(const Document& document);

/// The same as a graph in Graphviz's `dot` language, with arrows from each value to what reads it.
/// Costs and throws as `to_string` does.
std::string graphviz(const Document& document);

/// A model as `pleach show` prints it.
struct Shown {
  /// A listing, or a picture in Graphviz's language.
  enum class Format { text, dot };

  std::string text;  ///< In the format that was asked for.
  /// A line for each node of the main graph whose operator refuses its inputs' types, with the node
  /// and the cause.
  std::vector<std::string> type_errors;
};

/// What `to_string` gives, after the model's opsets, producer, metadata, operator counts and size,
/// or what `graphviz` gives. A type error is marked at its node, and is not thrown. Linear in the
/// model's nodes.
Shown show(const Document& document, Shown::Format format = Shown::Format::text);

}  // namespace pleach::onnx

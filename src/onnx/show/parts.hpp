#pragma once

#include "onnx/show/types.hpp"

#include <string>

// What `show` is made of. All of it is safe to show on a terminal.

namespace pleach::onnx {

/// A name from the file, in quotes if it could be mistaken for anything else in a listing.
std::string name_text(const std::string& name);

/// Such as `axis: 1`.
std::string attribute_text(const Settings::value_type& attribute);

/// Lines for the opsets, producer, metadata, operators and size, and an empty one.
std::string overview(const detail::Contents& contents);

/// The main graph, whose types those are, and then the local functions.
std::string listing(const Root& root, Types& types);

/// A graph and its subgraphs in Graphviz's `dot` language.
std::string picture(const Ref<Graph>& graph, Types& types);

}  // namespace pleach::onnx

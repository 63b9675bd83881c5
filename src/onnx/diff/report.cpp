// Writes causes as text and as JSON.
#include <pleach/onnx/diff.hpp>

#include "support/errors.hpp"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>

namespace pleach::onnx {
namespace {

// In the order of `Cause::Kind`.
constexpr auto kind_names = std::to_array<std::string_view>(
    {"weight_changed", "weight_added", "weight_removed", "attribute_changed", "operator_replaced",
     "operator_inserted", "operator_removed", "rewired", "input_changed", "input_added",
     "input_removed", "output_changed", "output_added", "output_removed", "opset_changed",
     "function_changed", "function_added", "function_removed", "other"});
static_assert(kind_names.size() == static_cast<std::size_t>(Cause::Kind::other) + 1);

std::string kind_name(Cause::Kind kind) {
  return std::string{kind_names.at(static_cast<std::size_t>(kind))};
}

std::string names_text(const std::string& a, const std::string& b) {
  const auto whole = [](const std::string& name) { return ' ' + to_text(name, std::string::npos); };
  if (a.empty() || a == b) return b.empty() ? "" : whole(b);
  return b.empty() ? whole(a) : whole(a) + " ->" + whole(b);
}

std::string printed(const google::protobuf::Message& message) {
  std::string text;
  if (!google::protobuf::util::MessageToJsonString(message, &text).ok()) {
    throw Error("a value cannot be written as JSON");
  }
  return text;
}

// JSON cannot hold a byte that is not UTF-8, so one is spelled as in the text.
std::string json_string(std::string_view text) {
  namespace utf = boost::locale::utf;
  if (text.empty()) return "null";
  google::protobuf::StringValue message;
  while (!text.empty()) {
    auto end = text.begin();
    const bool is_valid = utf::is_valid_codepoint(utf::utf_traits<char>::decode(end, text.end()));
    const std::string_view piece = text.substr(0, is_valid ? end - text.begin() : 1);
    message.mutable_value()->append(is_valid ? std::string{piece} : printable(piece));
    text.remove_prefix(piece.size());
  }
  return printed(message);
}

std::string json_number(const std::optional<double>& number) {
  if (!number) return "null";
  google::protobuf::DoubleValue message;
  message.set_value(*number);
  return printed(message);
}

std::string json_head(const std::string& kind, const std::string& a, const std::string& b) {
  return R"({"kind": ")" + kind + R"(", "a": )" + json_string(a) + R"(, "b": )" + json_string(b);
}

std::string json_item(const Cause& cause) {
  std::string text = json_head(kind_name(cause.kind), cause.a, cause.b) + R"(, "detail": )" +
                     json_string(cause.detail);
  if (const auto& elements = cause.elements) {
    text += R"(, "elements": {"differing": )" + std::to_string(elements->differing) +
            R"(, "total": )" + std::to_string(elements->total) + R"(, "largest_difference": )" +
            json_number(elements->largest_difference) + '}';
  }
  if (const auto& attribute = cause.attribute) {
    text += R"(, "attribute": {"name": )" + json_string(attribute->name) + R"(, "a": )" +
            json_string(attribute->a) + R"(, "b": )" + json_string(attribute->b) + '}';
  }
  return text + '}';
}

std::string json_item(const Diff::Rename& rename) {
  return json_head(rename.is_input ? "input" : "output", rename.a, rename.b) + '}';
}

template <class Item>
std::string json_list(const std::vector<Item>& items) {
  std::string text = "[";
  for (const Item& item : items) text += (text.size() == 1 ? "\n  " : ",\n  ") + json_item(item);
  return text + (items.empty() ? "]" : "\n]");
}

}  // namespace

std::string to_string(const Diff& diff) {
  std::string text;
  for (const Cause& cause : diff.causes) {
    std::string kind = kind_name(cause.kind);
    std::replace(kind.begin(), kind.end(), '_', ' ');
    text += kind + names_text(cause.a, cause.b) + ": " + printable(cause.detail) + '\n';
  }
  for (const Diff::Rename& rename : diff.renames) {
    text += (rename.is_input ? "input renamed" : "output renamed") +
            names_text(rename.a, rename.b) + " (not counted)\n";
  }
  if (diff.causes.empty()) return text + "the models are the same\n";
  return text + "the models differ: " + support::counted(diff.causes.size(), "cause") + '\n';
}

std::string json(const Diff& diff) {
  return R"({"equal": )" + std::string{diff.causes.empty() ? "true" : "false"} + R"(, "causes": )" +
         json_list(diff.causes) + R"(, "renames": )" + json_list(diff.renames) + "}\n";
}

}  // namespace pleach::onnx

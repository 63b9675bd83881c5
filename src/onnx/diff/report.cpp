// Writes causes as text and as JSON.
#include <pleach/onnx/diff.hpp>

#include "onnx/graph.hpp"
#include "onnx/tally.hpp"
#include "support/errors.hpp"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/wrappers.pb.h>
#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <unordered_set>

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

std::string kind_text(Cause::Kind kind) {
  std::string text = kind_name(kind);
  std::replace(text.begin(), text.end(), '_', ' ');
  return text;
}

// A report with more causes than this opens with a summary.
constexpr std::size_t most_without_summary = 10;

// A line for each kind. Those of operators say which, from the start of each cause's detail.
std::string summary(const std::vector<Cause>& causes) {
  using Kind = Cause::Kind;
  std::map<Kind, std::size_t> counts;
  std::map<Kind, Tally> operators;
  for (const Cause& cause : causes) {
    ++counts[cause.kind];
    if (cause.kind == Kind::operator_replaced || cause.kind == Kind::operator_inserted ||
        cause.kind == Kind::operator_removed) {
      ++operators[cause.kind][cause.detail.substr(0, cause.detail.find(", "))];
    }
  }
  std::string text = support::counted(causes.size(), "cause") + ":\n";
  for (const auto& [kind, count] : counts) {
    text += "  " + std::to_string(count) + ' ' + kind_text(kind) +
            (operators.contains(kind) ? ": " + tally_text(operators[kind]) : "") + '\n';
  }
  return text + '\n';
}

std::string names_text(const std::string& a, const std::string& b) {
  const auto whole = [](const std::string& name) { return ' ' + quoted_name(name); };
  if (a.empty() || a == b) return b.empty() ? "" : whole(b);
  return b.empty() ? whole(a) : whole(a) + " ->" + whole(b);
}

// Whether some name stands for one input, or one output, in the first model and another in the
// second.
bool moves_a_name(const Diff& diff, bool of_input) {
  std::unordered_set<std::string_view> old_names;
  for (const Diff::Rename& each : diff.renames) {
    if (each.is_input == of_input) old_names.insert(each.a);
  }
  return std::any_of(diff.renames.begin(), diff.renames.end(), [&](const Diff::Rename& each) {
    return each.is_input == of_input && old_names.contains(each.b);
  });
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

std::string warning(const Diff& diff) {
  const bool inputs = moves_a_name(diff, true);
  const bool outputs = moves_a_name(diff, false);
  if (!inputs && !outputs) return "";
  return std::string{"names have changed places, so callers who "} +
         (!outputs  ? "feed"
          : !inputs ? "read outputs"
                    : "feed by name or read outputs") +
         " by name get other results";
}

std::string to_string(const Diff& diff) {
  std::string text = diff.causes.size() > most_without_summary ? summary(diff.causes) : "";
  for (const Cause& cause : diff.causes) {
    text += kind_text(cause.kind) + names_text(cause.a, cause.b) + ": " + printable(cause.detail) +
            '\n';
  }
  for (const Diff::Rename& rename : diff.renames) {
    text += (rename.is_input ? "input renamed" : "output renamed") +
            names_text(rename.a, rename.b) + " (not counted)\n";
  }
  if (diff.passed_over > 0) {
    text += support::counted(diff.passed_over, "weight") + " within the tolerance (not counted)\n";
  }
  const std::string caution = warning(diff);
  if (diff.causes.empty()) {
    const std::string same = diff.passed_over > 0 ? "the models are the same within the tolerance"
                                                  : "the models are the same";
    return text + (caution.empty() ? same : "the models match only by position: " + caution) + '\n';
  }
  if (!caution.empty()) text += caution + '\n';
  return text + "the models differ: " + support::counted(diff.causes.size(), "cause") + '\n';
}

std::string json(const Diff& diff) {
  const std::string caution = warning(diff);
  return R"({"equal": )" + std::string{diff.causes.empty() ? "true" : "false"} + R"(, "causes": )" +
         json_list(diff.causes) + R"(, "renames": )" + json_list(diff.renames) +
         (diff.passed_over == 0 ? "" : R"(, "passed_over": )" + std::to_string(diff.passed_over)) +
         (caution.empty() ? "" : R"(, "warning": )" + json_string(caution)) + "}\n";
}

}  // namespace pleach::onnx

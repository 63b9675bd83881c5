// What `pleach compare` prints.
#include <pleach/onnx/compare.hpp>

#include "onnx/graph.hpp"
#include "support/errors.hpp"

#include <sstream>

namespace pleach::onnx {
namespace {

std::string line_for(const Deviation& found) {
  std::ostringstream line;
  line.precision(3);
  line << quoted_name(found.a) << (found.a == found.b ? "" : " -> " + quoted_name(found.b));
  line << (found.source.empty() ? "" : ", from the " + found.source) << ": "
       << to_string(found.type_a);
  if (found.type_a != found.type_b) line << " -> " << to_string(found.type_b);
  if (found.type_a.shape != found.type_b.shape) {
    line << ", another shape";
  } else if (found.largest == 0 && found.beyond == 0) {
    line << ", the same";
  } else {
    line << ", off by at most " << found.largest << " among values up to " << found.scale << "; "
         << found.beyond << " of "
         << support::counted(
                tensor::element_count(fixed_shape(found.type_a).value_or(tensor::Shape{})),
                "element")
         << " beyond the tolerance";
  }
  if (found.nans != 0) line << "; " << found.nans << " NaN";
  if (!found.after.empty())
    line << "; it reads " << quoted_name(found.after) << ", which has no counterpart";
  return line.str() + '\n';
}

}  // namespace

std::string to_string(const Comparison& comparison) {
  constexpr std::size_t most_listed = 20;
  const std::size_t listed = std::min(comparison.first.size(), most_listed);
  std::string text;
  for (std::size_t index = 0; index < listed; ++index)
    text += "first at " + line_for(comparison.first[index]);
  if (listed != comparison.first.size())
    text +=
        "and first at " + support::counted(comparison.first.size() - listed, "more value") + '\n';
  for (const Deviation& output : comparison.outputs) text += "output " + line_for(output);
  for (const std::string& name : comparison.unpaired)
    text += "output " + quoted_name(name) + ": only one model has it\n";
  const std::string values = support::counted(comparison.compared, "value");
  return text +
         (comparison.agree()
              ? "the models agree in " + values
              : "the models differ in " + std::to_string(comparison.differing) + " of " + values) +
         '\n';
}

}  // namespace pleach::onnx

#include "onnx/data_text.hpp"

#include "onnx/data.hpp"
#include "support/errors.hpp"

namespace pleach::onnx {
namespace {

std::string size_text(const Size& size) {
  if (const auto* named = std::get_if<NamedSize>(&size)) return printable(named->name);
  const std::int64_t fixed = std::get<std::int64_t>(size);
  return fixed < 0 ? "?" : std::to_string(fixed);
}

struct SettingText {
  std::string operator()(const Data& data) const { return data_text(data); }
  std::string operator()(const Ref<Graph>&) const { return "graph"; }
  std::string operator()(const Encoded& encoded) const { return encoded.text; }
  std::string operator()(const std::vector<Data>& list) const {
    return support::counted(list.size(), "tensor");
  }
  std::string operator()(const std::vector<Ref<Graph>>& list) const {
    return support::counted(list.size(), "graph");
  }
  std::string operator()(const auto& plain) const { return to_text(plain); }
};

}  // namespace

std::string type_text(const Data& data) {
  return (data.indices ? "sparse " : "") + element_name(data.element) + '[' +
         support::joined(data.shape, [](std::int64_t size) { return std::to_string(size); }) + ']';
}

std::string type_text(const DeclaredType& type) {
  std::string text;
  for (const std::string& container : type.containers) text += printable(container) + ' ';
  return text + element_name(type.element) + '[' +
         (type.shape ? support::joined(*type.shape, size_text) : "...") + ']';
}

std::string data_text(const Data& data) {
  return is_dense_and_runnable(data) ? Leaf<tensor::Tensor>::text(to_tensor(data))
                                     : type_text(data);
}

std::string setting_text(const Setting& setting) { return std::visit(SettingText{}, setting); }

}  // namespace pleach::onnx

#include "onnx/proto.hpp"

#include <pleach/onnx/tensor_file.hpp>

#include "onnx/data.hpp"
#include "onnx/data_text.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/numbers.hpp"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

namespace pleach::onnx {
namespace {

using tensor::Tensor;

SharedBytes shared(std::string bytes) {
  const auto owner = std::make_shared<const std::string>(std::move(bytes));
  return {std::as_bytes(std::span{*owner}), owner};
}

// The low `width` bytes of each number, which is how `raw_data` would hold them.
template <class Numbers>
std::string packed(const Numbers& numbers, std::size_t width) {
  std::string bytes(numbers.size() * width, '\0');
  for (int index = 0; index < numbers.size(); ++index) {
    std::copy_n(reinterpret_cast<const char*>(&numbers[index]), width, &bytes[index * width]);
  }
  return bytes;
}

std::string packed_strings(const proto::TensorProto& message) {
  std::string bytes;
  for (const std::string& each : message.string_data()) {
    const std::uint64_t length = each.size();
    bytes.append(reinterpret_cast<const char*>(&length), sizeof length).append(each);
  }
  return bytes;
}

std::string typed_bytes(const proto::TensorProto& message, const ElementFacts& facts) {
  const std::size_t width = std::max(facts.bits / 8, 1);
  switch (message.data_type()) {
    case proto::TensorProto::FLOAT:
    case proto::TensorProto::COMPLEX64:
      return packed(message.float_data(), sizeof(float));
    case proto::TensorProto::DOUBLE:
    case proto::TensorProto::COMPLEX128:
      return packed(message.double_data(), sizeof(double));
    case proto::TensorProto::INT64:
      return packed(message.int64_data(), width);
    case proto::TensorProto::UINT32:
    case proto::TensorProto::UINT64:
      return packed(message.uint64_data(), width);
    default:
      return packed(message.int32_data(), width);
  }
}

std::uint64_t bytes_needed(const Data& data, const ElementFacts& facts) {
  return (static_cast<std::uint64_t>(tensor::element_count(data.shape)) * facts.bits + 7) / 8;
}

void check_size(const Data& data, std::uint64_t needed, std::uint64_t held, std::string_view unit) {
  if (needed == held) return;
  throw Error(type_text(data) + " needs " + support::counted(needed, unit) + ", but the data has " +
              std::to_string(held));
}

std::uint64_t to_number(const proto::StringStringEntryProto& entry) {
  if (const auto number = support::number_in<std::uint64_t>(entry.value())) return *number;
  throw Error("the " + entry.key() + " of its external data, " + to_text(entry.value()) +
              ", is no size");
}

Location location_of(const proto::TensorProto& message) {
  Location location;
  for (const proto::StringStringEntryProto& entry : message.external_data()) {
    if (entry.key() == "location") location.file = entry.value();
    if (entry.key() == "offset") location.offset = to_number(entry);
    if (entry.key() == "length") location.length = to_number(entry);
  }
  return location;
}

Size to_size(const proto::TensorShapeProto::Dimension& message) {
  const std::string& name = message.dim_param();
  if (!name.empty()) return NamedSize{Identity{name}, name};
  // Some exporters write -1 for a size that they do not know.
  return message.has_dim_value() ? std::max<std::int64_t>(message.dim_value(), -1) : -1;
}

template <class Message>
DeclaredType tensor_type(const Message& message) {
  DeclaredType type{.element = message.elem_type()};
  if (message.has_shape()) type.shape.emplace();
  for (const auto& dimension : message.shape().dim()) type.shape->push_back(to_size(dimension));
  return type;
}

DeclaredType within(std::string container, DeclaredType type) {
  type.containers.insert(type.containers.begin(), std::move(container));
  return type;
}

}  // namespace

void parse_file(const std::filesystem::path& file, std::string_view what,
                google::protobuf::MessageLite& message) {
  const std::string contents = support::read_file(file, std::numeric_limits<int>::max());
  if (!message.ParseFromString(contents)) {
    support::refuse_known_format(contents);
    throw Error("not " + std::string{what} +
                ", or a truncated one, or nested over 100 messages deep");
  }
}

std::vector<std::string> field_values(const google::protobuf::Message& message, int number) {
  const google::protobuf::Reflection& access = *message.GetReflection();
  std::vector<std::string> values;
  if (const auto* field = message.GetDescriptor()->FindFieldByNumber(number)) {
    if (!field->is_repeated()) return {access.GetString(message, field)};
    for (int index = 0; index < access.FieldSize(message, field); ++index) {
      values.push_back(access.GetRepeatedMessage(message, field, index).SerializeAsString());
    }
  }
  const google::protobuf::UnknownFieldSet& unknown = access.GetUnknownFields(message);
  for (int index = 0; index < unknown.field_count(); ++index) {
    const google::protobuf::UnknownField& field = unknown.field(index);
    if (field.number() == number && field.type() == field.TYPE_LENGTH_DELIMITED) {
      values.emplace_back(field.length_delimited());
    }
  }
  return values;
}

DeclaredType to_type(const proto::TypeProto& message) {
  switch (message.value_case()) {
    case proto::TypeProto::kTensorType:
      return tensor_type(message.tensor_type());
    case proto::TypeProto::kSparseTensorType:
      return within("sparse", tensor_type(message.sparse_tensor_type()));
    case proto::TypeProto::kSequenceType:
      return within("sequence of", to_type(message.sequence_type().elem_type()));
    case proto::TypeProto::kOptionalType:
      return within("optional", to_type(message.optional_type().elem_type()));
    case proto::TypeProto::kMapType:
      return within("map from " + element_name(message.map_type().key_type()) + " to",
                    to_type(message.map_type().value_type()));
    case proto::TypeProto::kOpaqueType:
      return {{"opaque", message.opaque_type().domain(), message.opaque_type().name()}};
    default:
      return {};
  }
}

Data TensorReader::read(const proto::TensorProto& message) {
  if (message.has_segment()) throw Error("a tensor in segments is not supported");
  Data data{.element = message.data_type(),
            .shape = {message.dims().begin(), message.dims().end()},
            .source = {owner_, message},
            .is_external = message.data_location() == proto::TensorProto::EXTERNAL};
  const ElementFacts* facts = facts_of(data.element);
  SharedBytes held{std::as_bytes(std::span{message.raw_data()}), owner_};
  if (data.element == string_element) {
    check_size(data, tensor::element_count(data.shape), message.string_data_size(), "string");
    held = shared(packed_strings(message));
  } else if (facts != nullptr) {
    const std::uint64_t needed = bytes_needed(data, *facts);
    if (data.is_external) {
      Location location = location_of(message);
      location.length = location.length.value_or(needed);
      held = external_.read(location);
    } else if (held.bytes.empty()) {
      held = shared(typed_bytes(message, *facts));
    }
    check_size(data, needed, held.bytes.size(), "byte");
  } else if (data.is_external) {
    held = external_.read(location_of(message));
  } else if (data.element <= 0 || !message.has_raw_data()) {
    throw Error("the element type " + std::to_string(data.element) + " is not known");
  }

  const auto element = held_element(data.element);
  data.elements = Tensor::from_bytes(element.value_or(tensor::ElementType::uint8),
                                     element ? data.shape : tensor::Shape{std::ssize(held.bytes)},
                                     held.bytes, std::move(held.owner));
  return data;
}

Data TensorReader::read(const proto::SparseTensorProto& message) {
  const Data indices = read(message.indices());
  if (indices.element != proto::TensorProto::INT64) throw Error("its indices are not int64");
  Data data = read(message.values());
  data.shape = {message.dims().begin(), message.dims().end()};
  data.indices = indices.elements;
  return data;
}

NamedTensor read_tensor(const std::filesystem::path& file) {
  return support::about_file(file, [&] {
    const auto message = std::make_shared<proto::TensorProto>();
    parse_file(file, "an ONNX tensor", *message);
    if (!message->has_data_type()) throw Error("not an ONNX tensor: it has no element type");
    return NamedTensor{message->name(), to_tensor(TensorReader{file, message}.read(*message))};
  });
}

}  // namespace pleach::onnx

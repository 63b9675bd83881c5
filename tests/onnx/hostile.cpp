// Odd models, of the kinds that `./dev fuzz model` makes.
#include <pleach/onnx/hash.hpp>
#include <pleach/onnx/optimize.hpp>

#include "onnx/builder.hpp"

using namespace pleach::test;
using pleach::onnx::Document;
using pleach::onnx::read_document;

namespace {

struct Folder {
  Scratch scratch;

  Document read(const Builder& model) const {
    return read_document(scratch.write("model.onnx", model.bytes()));
  }

  bool reads_back(const Document& document) const {
    write_document(scratch / "written.onnx", document);
    return hash(read_document(scratch / "written.onnx")) == hash(document);
  }
};

}  // namespace

TEST_CASE_METHOD(Folder, "an attribute with no type is written without one") {
  Builder model = Builder{}.input("x", {2}).node("Custom", {"x"}, {"y"}).output("y");
  model.graph().mutable_node(0)->add_attribute()->set_name("empty");
  CHECK(reads_back(read(model)));
}

TEST_CASE_METHOD(Folder, "optimising adds no Identity to a model that imports no opset for it") {
  Builder model;
  model.initializer("a", floats({1}, {1})).initializer("b", floats({1}, {1}));
  model.output("a").output("b").model.clear_opset_import();
  const pleach::onnx::Optimized optimized = optimize(read(model));
  CHECK(optimized.nodes_after == 0);
  CHECK(reads_back(optimized.document));
}

TEST_CASE_METHOD(Folder, "a sparse constant has a type without being made dense") {
  Builder model = Builder{}.node("Constant", {}, {"c"}).node("Shape", {"c"}, {"y"}).output("y");
  onnx::AttributeProto& value = *model.graph().mutable_node(0)->add_attribute();
  value.set_name("sparse_value");
  value.set_type(onnx::AttributeProto::SPARSE_TENSOR);
  *value.mutable_sparse_tensor()->mutable_values() = to_proto(floats({1}, {1}));
  *value.mutable_sparse_tensor()->mutable_indices() = to_proto(integers({0}));
  value.mutable_sparse_tensor()->add_dims(1'000'000'000'000);
  const Document document = read(model);
  CHECK_THAT(to_string(document), ContainsSubstring("} : float32[1000000000000]"));
  CHECK_THAT(to_string(optimize(document).document), ContainsSubstring("int64[1] {1000000000000}"));
}

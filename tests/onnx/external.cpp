// Which tensors the writer puts in a data file.
#include "onnx/mutator.hpp"
#include "onnx/text.hpp"
#include "onnx/writer.hpp"

#include <set>

using namespace pleach::test;
using onnx::ModelProto;
using onnx::TensorProto;
using pleach::tensor::Integers;
using pleach::tensor::Shape;
using Names = std::set<std::string>;

namespace {

struct Saver : Files {
  Random random{1};

  TensorProto weight(const std::string& name, const Shape& shape = {512}) {
    return to_proto(random.tensor(shape), name);
  }

  TensorProto external(TensorProto tensor) const {
    write(tensor.name() + ".bin", tensor.raw_data());
    tensor.clear_raw_data();
    tensor.set_data_location(TensorProto::EXTERNAL);
    tensor.add_external_data()->set_key("location");
    tensor.mutable_external_data(0)->set_value(tensor.name() + ".bin");
    return tensor;
  }

  // The tensors that are external once a document is written.
  Names outside(const pleach::onnx::Document& document, std::size_t limit = 1 << 30) const {
    const std::string file = *this / "out.onnx";
    write_document(file, document, limit);
    CHECK(std::filesystem::file_size(file) <= limit);
    CHECK(hash(pleach::onnx::read_document(file)) == hash(document));
    ModelProto model = message_in(file);
    Names names;
    for (const auto* message : messages_in(model)) {
      const auto* tensor = dynamic_cast<const TensorProto*>(message);
      if (tensor != nullptr && tensor->data_location() == TensorProto::EXTERNAL)
        names.insert(tensor->name());
    }
    return names;
  }

  // A tensor of over 1 KiB in each place that can hold one.
  ModelProto everywhere() {
    ModelProto model = parsed(R"((float[512] x, bool go, float[512] fallback) => (float[512] y) {
      a = custom.Op<table = float {0.0}>(x, inner, outer, sizes, sparse, words)
      y = If<then_branch = t () => (float[512] r) { r = Add(a, nested) },
             else_branch = u () => (float[512] s) { s = custom.Shift(a) }>(go)
    }
    <domain: "custom", opset_import: ["": 13]>
    Shift(p) => (o) { k = Constant<value = float {0.0}>()  o = Add(p, k) })");
    onnx::GraphProto& graph = *model.mutable_graph();
    *graph.add_initializer() = weight("inner", {64, 512});
    *graph.add_initializer() = weight("fallback");
    *graph.add_initializer() = external(weight("outer"));
    *graph.add_initializer() = to_proto(integers(Integers(128, 4)), "sizes");
    TensorProto& words = *graph.add_initializer();
    words.set_name("words");
    words.set_data_type(TensorProto::STRING);
    words.add_string_data(std::string(2000, 'w'));
    onnx::SparseTensorProto& sparse = *graph.add_sparse_initializer();
    *sparse.mutable_values() = weight("sparse");
    *sparse.mutable_indices() = to_proto(integers(Integers(512, 0)));
    sparse.add_dims(512);
    *graph.mutable_node(0)->mutable_attribute(0)->mutable_t() = weight("table");
    *graph.mutable_node(1)->mutable_attribute(0)->mutable_g()->add_initializer() = weight("nested");
    *model.mutable_functions(0)->mutable_node(0)->mutable_attribute(0)->mutable_t() =
        weight("local");
    return model;
  }
};

}  // namespace

TEST_CASE_METHOD(Saver, "what was inline stays inline beside external data") {
  const pleach::onnx::Document model = document(everywhere());
  CHECK(outside(model) == Names{"outer"});
  CHECK(outside(optimize(model).document) == Names{"outer"});
}

TEST_CASE_METHOD(Saver, "a model that is too large moves only the weights of its main graph") {
  const pleach::onnx::Document model = document(everywhere());
  CHECK(outside(model, 100'000) == Names{"outer", "inner", "fallback"});
  const std::ptrdiff_t files = count();
  CHECK_THROWS_WITH(write_document(*this / "small.onnx", model, 10'000),
                    ContainsSubstring("even with its weights in a data file"));
  CHECK(count() == files);
}

TEST_CASE_METHOD(Saver, "what was external stays so, unless a shape may depend on it") {
  ModelProto model = everywhere();
  onnx::GraphProto& graph = *model.mutable_graph();
  *graph.mutable_node(0)->mutable_attribute(0)->mutable_t() = external(weight("table"));
  *graph.mutable_initializer(3) = external(graph.initializer(3));
  *graph.add_initializer() = external(to_proto(integers(Integers(10'000, 1)), "ids"));
  *graph.add_initializer() = external(to_proto(random.tensor<std::int32_t>({16, 16}), "packed"));
  CHECK(outside(document(model)) == Names{"outer", "table", "ids", "packed"});
}

TEST_CASE_METHOD(Saver, "a folded or fused tensor goes where those that it was made from were") {
  ModelProto model = parsed(
      R"((float[1, 512, 1] x) => (float[512] y, float[512] z, float[1, 1, 1] v) <float two = {2.0}> {
    y = Neg(inner)
    z = Neg(outer)
    c = Conv(x, kernel)
    v = Mul(c, two)
  })");
  *model.mutable_graph()->add_initializer() = weight("inner");
  *model.mutable_graph()->add_initializer() = external(weight("outer"));
  *model.mutable_graph()->add_initializer() = external(weight("kernel", {1, 512, 1}));
  const pleach::onnx::Optimized optimized = optimize(document(model));
  CHECK(optimized.nodes_after == 1);
  CHECK(outside(optimized.document) == Names{"z", "kernel"});
}

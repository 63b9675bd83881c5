// The hash that tells a retrained model from a changed one.
#include "onnx/text.hpp"

using namespace pleach::test;

namespace {

const std::string network = R"((float[2] x, bool go) => (float[2] y)
  <float[2] w = {1.5, 2.0}, int8[2] q = {11, 12}, int32[2] bias = {21, 22}, int32[1] at = {0}> {
    a = Constant<value = float[2] {3.5, 4.0}>()
    b = Constant<value_floats = [5.5, 6.0]>()
    c = Constant<value_float = 7.5>()
    shape = Constant<value = int64[1] {2}>()
    fill = ConstantOfShape<value = float[1] {0.0}>(shape)
    d = DequantizeLinear(q, c)
    e = DequantizeLinear(bias, c)
    f = Gather(x, at)
    g = LeakyRelu<alpha = 0.25>(x)
    h = custom.Dense<kernel = float[1] {8.5}, anchors = [0.125]>(x)
    i = custom.Shift(x)
    y = If<then_branch = t () => (float r) { r = Constant<value = float {9.5}>() },
           else_branch = u () => (float s) { s = Sum(a, b, w) }>(go)
  }
  <domain: "custom", opset_import: ["": 13]>
  Shift(p) => (o) { k = Constant<value = float {10.5}>()  o = Add(p, k) })";

const std::string forest = R"((float[1, 2] x) => (float[1, 1] y) {
    s = ai.onnx.ml.Scaler<offset = [1.5, 2.0], scale = [1.0, 1.0]>(x)
    l = ai.onnx.ml.LinearRegressor<coefficients = [3.5, 4.0]>(s)
    v = ai.onnx.ml.SVMRegressor<kernel_type = "RBF", n_supports = 1, support_vectors = [5.5, 6.0]>(s)
    y = ai.onnx.ml.TreeEnsembleRegressor<n_targets = 1, nodes_treeids = [0, 0, 0],
        nodes_featureids = [1, 0, 0], nodes_modes = ["BRANCH_LEQ", "LEAF", "LEAF"],
        nodes_values = [7.5, 0.0, 0.0], target_nodeids = [1, 2], target_weights = [8.5, 9.0]>(s)
  })";

struct Architectures : Files {
  pleach::Digest of(const onnx::ModelProto& model) const {
    return hash(document(model), {.architecture = true});
  }

  bool ignores(const std::string& text, const char* from, const char* to) const {
    const onnx::ModelProto other = parsed(edited(text, from, to));
    CHECK(hash(document(other)) != hash(document(parsed(text))));
    return of(other) == of(parsed(text));
  }
};

}  // namespace

TEST_CASE_METHOD(Architectures, "an architecture has no weights, wherever they are held") {
  for (const char* weight : {"1.5", "3.5", "5.5", "7.5", "8.5", "9.5", "10.5"}) {
    CAPTURE(weight);
    CHECK(ignores(network, weight, "0.0"));
  }
  CHECK(ignores(network, "{11, 12}", "{13, 14}"));
  CHECK(ignores(network, "{21, 22}", "{23, 24}"));
}

TEST_CASE_METHOD(Architectures, "an architecture has shapes, indices and settings") {
  CHECK(!ignores(network, "float[2] {3.5, 4.0}", "float[1] {3.5}"));
  CHECK(!ignores(network, "float[2] {3.5", "double[2] {3.5"));
  CHECK(!ignores(network, "[5.5, 6.0]", "[5.5]"));
  CHECK(!ignores(network, "int64[1] {2}", "int64[1] {3}"));
  CHECK(!ignores(network, "at = {0}", "at = {1}"));
  CHECK(!ignores(network, "{0.0}", "{1.0}"));
  CHECK(!ignores(network, "0.25", "0.5"));
  CHECK(!ignores(network, "0.125", "0.5"));
}

TEST_CASE_METHOD(Architectures,
                 "a classical model keeps its architecture when it is fitted again") {
  for (const char* weight : {"1.5", "3.5", "5.5", "7.5", "8.5"}) {
    CAPTURE(weight);
    CHECK(ignores(forest, weight, "0.0"));
  }
  CHECK(ignores(forest, "[1, 0, 0]", "[0, 0, 0]"));
  CHECK(ignores(forest, "[0, 0, 0]", "[0, 0, 0, 0, 0]"));
  CHECK(ignores(forest, "1, support_vectors = [", "2, support_vectors = [1.0, 1.0, "));
  CHECK(!ignores(forest, "[0, 0, 0]", "[0, 0, 0, 1]"));
  CHECK(!ignores(forest, "n_targets = 1", "n_targets = 2"));
  CHECK(!ignores(forest, "[3.5, 4.0]", "[3.5, 4.0, 1.0]"));
  CHECK(!ignores(forest, "RBF", "POLY"));
}

TEST_CASE_METHOD(Architectures,
                 "which elements of a sparse weight are zero is no part of an architecture") {
  const auto sparse = [](const pleach::tensor::Integers& indices) {
    onnx::ModelProto model = parsed("(float[4] x) => (float[4] y) { y = Add(x, w) }");
    onnx::SparseTensorProto& weight = *model.mutable_graph()->add_sparse_initializer();
    *weight.mutable_values() = to_proto(Random{1}.tensor({std::ssize(indices)}), "w");
    *weight.mutable_indices() = to_proto(integers(indices));
    weight.add_dims(4);
    return model;
  };
  CHECK(of(sparse({1})) == of(sparse({0, 3})));
}

TEST_CASE_METHOD(Architectures, "stored hashes without weights stay valid") {
  CHECK(hash(document(parsed(network)), {.weights = false}).hex() ==
        "fdd67c3cf18d82327ff093934f49606c63afa8398dad1b4b0782d0cb59819396");
  CHECK(of(parsed(network)).hex() ==
        "482b2107855b2eb81170140e0ac5b22257469f87c28ac5d81c1e680b5d422dd7");
  CHECK(of(parsed(forest)).hex() ==
        "6a691864b2efd39b10ce04638063364a2a357622437ec6322451efe17d1a0d8e");
}

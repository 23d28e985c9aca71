#include "tests/doubles/operation_graph.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "tests/doubles/batch_norm.hpp"
#include "tests/doubles/convolution.hpp"
#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

using nlohmann::json;
using Node = OperationGraph::Node;
using Many = std::vector<Values>;

int64_t uid_in(const json& name) {
  return std::stoll(name.get<std::string>());
}

Type type_named(const std::string& name) {
  if (name == "CUDNN_DATA_HALF") return Type::f16;
  if (name == "CUDNN_DATA_BFLOAT16") return Type::bf16;
  if (name == "CUDNN_DATA_BOOLEAN") return Type::bit;
  require(name == "CUDNN_DATA_FLOAT", "the doubles have no {}", name);
  return Type::f32;
}

OperationGraph::Tensor read_tensor(const json& tensor) {
  require_doubled(
      tensor.at("vectCount") == 1 && tensor.at("reordering") == "CUDNN_TENSOR_REORDERING_NONE",
      "tensors that are neither vectorised nor reordered");
  return {.name = "tensor " + tensor.at("name").get<std::string>(),
          .shape = {type_named(tensor.at("dataType")), tensor.at("dim"), tensor.at("stride")},
          .alignment = tensor.at("ptrAlignment"),
          .is_virtual = tensor.at("isVirtual"),
          .is_by_value = tensor.at("isByValue")};
}

/// Checks one node's tensors against each other, and makes the function that computes it.
class NodeReader {
 public:
  NodeReader(const OperationGraph& graph, const json& node) : graph_(graph), node_(node) {}

  [[nodiscard]] Node read(Type operand) const {
    require_doubled(node_.value("mathPrec", "CUDNN_DATA_FLOAT") == "CUDNN_DATA_FLOAT" &&
                        node_.value("alpha", 1.0) == 1 && node_.value("beta", 0.0) == 0 &&
                        node_.value("alpha1", 1.0) == 1 && node_.value("alpha2", 1.0) == 1,
                    "unscaled operations in FP32");
    const std::string operation = node_.at("operation");
    const auto is = [&](const char* kind) {
      return operation == fmt::format("CUDNN_BACKEND_OPERATION_{}_DESCRIPTOR", kind);
    };
    if (is("CONVOLUTION_FORWARD")) {
      return convolution({"X", "W", "Y"}, {"X", "W"}, "Y", &Convolution::forward, operand);
    }
    if (is("CONVOLUTION_BACKWARD_DATA")) {
      return convolution({"dX", "W", "dY"}, {"dY", "W"}, "dX", &Convolution::backward_data,
                         operand);
    }
    if (is("CONVOLUTION_BACKWARD_FILTER")) {
      return convolution({"X", "dW", "dY"}, {"dY", "X"}, "dW", &Convolution::backward_filter,
                         operand);
    }
    if (is("POINTWISE")) return pointwise();
    if (is("NORM_FORWARD")) return norm_forward();
    if (is("NORM_BACKWARD")) return norm_backward();
    violation("the doubles have no {}", operation);
  }

 private:
  using Roles = std::vector<const char*>;

  [[nodiscard]] const Shape& shape(const char* role) const {
    return graph_.tensors.at(uids({role}).front()).shape;
  }

  [[nodiscard]] std::vector<int64_t> uids(const Roles& roles) const {
    std::vector<int64_t> all;
    for (const char* role : roles) {
      require(node_.contains(role), "the doubles have this operation only with {}", role);
      all.push_back(uid_in(node_.at(role)));
    }
    return all;
  }

  template <class Pass>
  [[nodiscard]] Node convolution(const Roles& x_w_y, const Roles& inputs, const char* output,
                                 Pass pass, Type operand) const {
    const Convolution conv{.x = shape(x_w_y[0]).dims,
                           .w = shape(x_w_y[1]).dims,
                           .y = shape(x_w_y[2]).dims,
                           .pad = node_.at("pad"),
                           .stride = node_.at("stride"),
                           .dilation = node_.at("dilation"),
                           .flips_filter = node_.at("mode") != "CUDNN_CROSS_CORRELATION"};
    conv.require_consistent();
    return {uids(inputs), uids({output}), [=](const Many& in) {
              return Many{(conv.*pass)(rounded(in[0], operand), rounded(in[1], operand))};
            }};
  }

  [[nodiscard]] Node pointwise() const {
    const std::string mode = node_.at("pointwiseMode");
    require_doubled(node_.value("lowerClip", 0.0) == 0 && node_.value("lowerClipSlope", 0.0) == 0 &&
                        node_.value("upperClip", 3e38) >= 3e38,
                    "the plain ReLU");
    if (mode == "CUDNN_POINTWISE_RELU_FWD") {
      return elementwise({"X"}, "Y", [](double x, double /*same*/) { return x < 0 ? 0 : x; });
    }
    if (mode == "CUDNN_POINTWISE_RELU_BWD") {
      require(shape("X").dims == shape("dY").dims, "the sizes of X and dY disagree");
      return elementwise({"dY", "X"}, "dX", [](double dy, double x) { return x > 0 ? dy : 0; });
    }
    if (mode == "CUDNN_POINTWISE_ADD") {
      return elementwise({"X", "B"}, "Y", [](double x, double b) { return x + b; });
    }
    if (mode == "CUDNN_POINTWISE_MUL") {
      return elementwise({"X", "B"}, "Y", [](double x, double b) { return x * b; });
    }
    require(mode == "CUDNN_POINTWISE_CMP_GT", "the doubles have no {}", mode);
    return elementwise({"X", "B"}, "Y", [](double x, double b) { return x > b ? 1.0 : 0.0; });
  }

  /// Only the second input may be broadcast.
  [[nodiscard]] Node elementwise(const Roles& inputs, const char* output,
                                 double (*function)(double, double)) const {
    const Dims& dims = shape(output).dims;
    const Dims& second = shape(inputs.back()).dims;
    require(shape(inputs.front()).dims == dims && second.size() == dims.size(),
            "the sizes of {} and {} disagree", inputs.front(), output);
    Dims strides = row_major_strides(second);
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      require(second[axis] == dims[axis] || second[axis] == 1, "the sizes of {} and {} disagree",
              inputs.back(), output);
      if (second[axis] == 1) strides[axis] = 0;
    }
    return {uids(inputs), uids({output}),
            [function, offsets = offsets_of(dims, strides)](const Many& in) {
              Values out(offsets.size());
              for (size_t i = 0; i < out.size(); ++i) {
                out[i] = function(in.front()[i], in.back()[offsets[i]]);
              }
              return Many{out};
            }};
  }

  [[nodiscard]] BatchNorm batch_norm(const Roles& like_x, const Roles& per_channel) const {
    require_doubled(node_.at("mode") == "CUDNN_BATCH_NORM", "batch norm among the norms");
    const BatchNorm norm(shape("X"));
    for (const char* role : like_x) norm.require_like_x(role, shape(role));
    for (const char* role : per_channel) norm.require_per_channel(role, shape(role));
    return norm;
  }

  [[nodiscard]] Node norm_forward() const {
    require_doubled(node_.at("fmode") == "CUDNN_NORM_FWD_TRAINING", "the training norm node");
    require(shape("epsilonDesc").elements() == 1, "epsilon is no scalar");
    return {uids({"X", "Scale", "Bias", "epsilonDesc"}), uids({"Y", "Mean", "InvVariance"}),
            [norm = batch_norm({"Y"}, {"Scale", "Bias", "Mean", "InvVariance"})](const Many& in) {
              const BatchNorm::Statistics found = norm.measure(in[0], in[3].front());
              return Many{norm.forward(in[0], found, in[1], in[2]), found.mean, found.inv_std};
            }};
  }

  [[nodiscard]] Node norm_backward() const {
    const BatchNorm norm =
        batch_norm({"DY", "DX"}, {"Mean", "InvVariance", "Scale", "DScale", "DBias"});
    return {uids({"X", "Mean", "InvVariance", "Scale", "DY"}), uids({"DX", "DScale", "DBias"}),
            [norm](const Many& in) {
              const BatchNorm::Gradients all = norm.backward(in[0], {in[1], in[2]}, in[3], in[4]);
              return Many{all.dx, all.dscale, all.dbias};
            }};
  }

  const OperationGraph& graph_;
  const json& node_;
};

}  // namespace

OperationGraph::OperationGraph(const std::string& plan_json, Type operand) {
  const json graph = json::parse(plan_json).at("operationGraph");
  for (const json& tensor : graph.at("tensors")) {
    const int64_t uid = uid_in(tensor.at("name"));
    require(tensors.emplace(uid, read_tensor(tensor)).second, "two tensors have UID {}", uid);
  }
  for (const json& described : graph.at("nodes")) {
    const Node& node = nodes.emplace_back(NodeReader(*this, described).read(operand));
    // cuDNN merges tensors that share a UID, so a duplicate shows as one tensor in two roles.
    for (const int64_t uid : node.outputs) {
      require(!std::exchange(tensors.at(uid).is_written, true) &&
                  std::ranges::count(node.inputs, uid) == 0,
              "two tensors have UID {}", uid);
    }
  }
}

void OperationGraph::evaluate(std::map<int64_t, Values>& values) const {
  for (const Node& node : nodes) {
    Many inputs;
    for (const int64_t uid : node.inputs) {
      require(values.contains(uid), "tensor {} is read before it is computed", uid);
      inputs.push_back(values.at(uid));
    }
    Many outputs = node.compute(inputs);
    for (size_t i = 0; const int64_t uid : node.outputs) {
      values[uid] = rounded(std::move(outputs.at(i++)), tensors.at(uid).shape.type);
    }
  }
}

}  // namespace ridgebench::doubles

#include "kernels/cuda/cudnn_graph.hpp"

#include <cudnn_frontend.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "kernels/core/errors.hpp"

namespace ridgebench::cuda {
namespace {

namespace fe = cudnn_frontend;
using Graph = fe::graph::Graph;
using Value = std::shared_ptr<fe::graph::Tensor_attributes>;

void check(fe::error_t status, std::string_view step) {
  if (status.is_good()) return;
  throw std::runtime_error(
      fmt::format("cuDNN failed to {}: {}", step, one_line(status.get_message())));
}

fe::DataType_t frontend_type(DataType type) {
  if (type == DataType::f32) return fe::DataType_t::FLOAT;
  return type == DataType::f16 ? fe::DataType_t::HALF : fe::DataType_t::BFLOAT16;
}

/// Adds a pattern's nodes to a graph. A tensor's UID is one more than its index in `names`.
class GraphBuilder {
 public:
  GraphBuilder(Graph& graph, const GraphSpec& spec, std::vector<std::string>& names)
      : graph_(graph), spec_(spec), names_(names) {}

  void build() {
    graph_.set_compute_data_type(fe::DataType_t::FLOAT)
        .set_intermediate_data_type(fe::DataType_t::FLOAT);
    switch (spec_.pattern) {
      case Pattern::conv_forward: {
        const Value x = input("x");
        return output("y",
                      graph_.conv_fprop(x, input("w"), conv<fe::graph::Conv_fprop_attributes>()));
      }
      case Pattern::conv_backward_data: {
        const Value dy = input("dy");
        return output("dx",
                      graph_.conv_dgrad(dy, input("w"), conv<fe::graph::Conv_dgrad_attributes>()));
      }
      case Pattern::conv_backward_weights: {
        const Value dy = input("dy");
        return output("dw",
                      graph_.conv_wgrad(dy, input("x"), conv<fe::graph::Conv_wgrad_attributes>()));
      }
      case Pattern::relu_forward:
        return output("y", relu(input("x")));
      case Pattern::relu_backward: {
        const Value dy = input("dy");
        return output("dx", binary(fe::PointwiseMode_t::RELU_BWD, dy, input("x")));
      }
      case Pattern::norm_forward:
        return output("y", norm_forward());
      case Pattern::norm_backward:
        return norm_backward(input("dy"));
      case Pattern::norm_relu_forward:
        return norm_relu_forward();
      case Pattern::norm_relu_backward:
        return norm_relu_backward();
      case Pattern::affine_relu: {
        const Value x = input("x");
        const Value scaled = binary(fe::PointwiseMode_t::MUL, x, input("scale"));
        return output("y", relu(binary(fe::PointwiseMode_t::ADD, scaled, input("bias"))));
      }
    }
  }

 private:
  void describe(fe::graph::Tensor_attributes& attributes, const std::string& name) {
    const bool is_mask = name == "mask";
    const Tensor& tensor = find_tensor(spec_.tensors, is_mask ? "x" : name);
    names_.push_back(name);
    attributes.set_name(name)
        .set_uid(std::ssize(names_))
        .set_dim(tensor.dims)
        .set_stride(tensor.strides)
        .set_data_type(is_mask ? fe::DataType_t::BOOLEAN : frontend_type(tensor.type));
  }

  Value input(const std::string& name) {
    fe::graph::Tensor_attributes attributes;
    describe(attributes, name);
    return graph_.tensor(attributes);
  }

  void output(const std::string& name, const Value& value) {
    describe(value->set_output(true), name);
  }

  template <class Attributes>
  [[nodiscard]] Attributes conv() const {
    Attributes attributes;
    attributes.set_padding(spec_.padding).set_stride(spec_.stride).set_dilation(spec_.dilation);
    return attributes;
  }

  Value relu(const Value& x) {
    return graph_.pointwise(
        x, fe::graph::Pointwise_attributes().set_mode(fe::PointwiseMode_t::RELU_FWD));
  }

  Value binary(fe::PointwiseMode_t mode, const Value& first, const Value& second) {
    return graph_.pointwise(first, second, fe::graph::Pointwise_attributes().set_mode(mode));
  }

  Value norm_forward() {
    const Value x = input("x");
    const Value scale = input("scale");
    fe::graph::Batchnorm_attributes attributes;
    Value epsilon = graph_.tensor(spec_.epsilon);
    attributes.set_epsilon(epsilon);
    const auto results = graph_.batchnorm(x, scale, input("bias"), attributes);
    output("mean", results[1]);
    output("inv_std", results[2]);
    return results[0];
  }

  void norm_backward(const Value& dy) {
    const Value x = input("x");
    const Value mean = input("mean");
    fe::graph::Batchnorm_backward_attributes attributes;
    attributes.set_saved_mean_and_inv_variance(mean, input("inv_std"));
    const auto results = graph_.batchnorm_backward(dy, x, input("scale"), attributes);
    output("dx", results[0]);
    output("dscale", results[1]);
    output("dbias", results[2]);
  }

  void norm_relu_forward() {
    const Value y = relu(norm_forward());
    output("y", y);
    output("mask", binary(fe::PointwiseMode_t::CMP_GT, y, graph_.tensor(0.0F)));
  }

  void norm_relu_backward() {
    const Value dy = input("dy");
    const Value passed = binary(fe::PointwiseMode_t::MUL, dy, input("mask"));
    // The fused engine matches only if this has the type of dy, which holds it exactly.
    passed->set_data_type(dy->get_data_type());
    norm_backward(passed);
  }

  Graph& graph_;
  const GraphSpec& spec_;
  std::vector<std::string>& names_;
};

}  // namespace

std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

/// The frontend keeps its engines' notes in a protected member, and has no getter.
struct CudnnGraph::Frontend : Graph {
  using Graph::plans;
};

CudnnGraph::CudnnGraph(const GraphSpec& spec, const PlanTarget& target)
    : graph_(std::make_unique<Frontend>()) {
  Graph& graph = *graph_;
  GraphBuilder(graph, spec, names_).build();
  // Batches never outlive their plan, so CUDA graphs need not hold it, which slows a launch.
  graph.set_cuda_graph_retention(fe::CudaGraphRetention_t::NONE);
  if (target.handle == nullptr) {
    auto device = std::make_shared<fe::DeviceProperties>();
    check(device->deserialize({target.description.begin(), target.description.end()}),
          "read the device description");
    // Otherwise the frontend takes the capability of whatever GPU this machine has.
    graph.set_device_properties(device).set_sm_version(target.capability);
  }
  check(graph.validate(), "validate the graph");
  if (auto status = graph.build_operation_graph(target.handle); status.is_bad()) {
    const std::string message = one_line(status.get_message());
    if (status.get_code() == fe::error_code_t::GRAPH_NOT_SUPPORTED ||
        message.find("NOT_SUPPORTED") != std::string::npos) {
      throw Unsupported("cuDNN does not support this graph: " + message);
    }
    check(status, "build the graph");
  }
}

CudnnGraph::~CudnnGraph() = default;

CudnnGraph::Refusal CudnnGraph::rank_engines(Heuristic heuristic) {
  constexpr std::array kModes = {fe::HeurMode_t::A, fe::HeurMode_t::B, fe::HeurMode_t::FALLBACK};
  auto status = graph_->create_execution_plans({kModes.at(static_cast<size_t>(heuristic))});
  if (status.get_code() == fe::error_code_t::HEURISTIC_QUERY_FAILED) return status.get_message();
  check(status, "rank engines");
  return std::nullopt;
}

int64_t CudnnGraph::engine_count() const {
  return graph_->get_execution_plan_count();
}

std::string CudnnGraph::name_of(int64_t engine) const {
  std::string name;
  check(graph_->get_plan_name_at_index(engine, name), "name an engine");
  return name;
}

bool CudnnGraph::has(int64_t engine, cudnnBackendNumericalNote_t note) const {
  return std::ranges::count(graph_->plans.numeric_notes.at(engine),
                            fe::detail::convert_from_cudnn_type(note)) > 0;
}

bool CudnnGraph::is_compiled_at_run_time(int64_t engine) const {
  return std::ranges::count(graph_->plans.behavior_notes.at(engine),
                            fe::BehaviorNote_t::RUNTIME_COMPILATION) > 0;
}

CudnnGraph::Refusal CudnnGraph::build(int64_t engine) {
  auto status = graph_->build_plan_at_index(engine);
  if (status.is_bad()) return status.get_message();
  return std::nullopt;
}

int64_t CudnnGraph::workspace_bytes(int64_t engine) const {
  int64_t bytes = 0;
  check(graph_->get_workspace_size_plan_at_index(engine, bytes), "size the workspace");
  return bytes;
}

void CudnnGraph::execute(int64_t engine, cudnnHandle_t handle, Arguments& arguments,
                         void* workspace) const {
  check(graph_->execute_plan_at_index(handle, arguments, workspace, engine), "execute the plan");
}

CudnnGraph::Arguments CudnnGraph::arguments(const Addresses& addresses) const {
  Arguments by_uid;
  for (int64_t i = 0; i < std::ssize(names_); ++i) by_uid[i + 1] = addresses.at(names_[i]);
  return by_uid;
}

}  // namespace ridgebench::cuda

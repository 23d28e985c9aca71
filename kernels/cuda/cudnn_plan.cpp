#include "kernels/cuda/cudnn_plan.hpp"

#include <cudnn_frontend.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/backend.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/ops/batch_norm.hpp"

namespace ridgebench::cuda {
namespace {

namespace fe = cudnn_frontend;
using Value = std::shared_ptr<fe::graph::Tensor_attributes>;
using Note = fe::NumericalNote_t;

/// The frontend keeps its engines' numerical notes in a protected member, and has no getter.
struct Graph : fe::graph::Graph {
  [[nodiscard]] bool has(int64_t engine, Note note) const {
    return std::ranges::count(plans.numeric_notes.at(engine), note) > 0;
  }
  [[nodiscard]] bool is_compiled_at_run_time(int64_t engine) const {
    return std::ranges::count(plans.behavior_notes.at(engine),
                              fe::BehaviorNote_t::RUNTIME_COMPILATION) > 0;
  }
};

std::string one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void check(fe::error_t status, std::string_view step) {
  if (status.is_good()) return;
  throw std::runtime_error(
      fmt::format("cuDNN failed to {}: {}", step, one_line(status.get_message())));
}

/// The part of a refusal that blames the installation and not the graph. Empty if none does.
std::string fault_in(const std::string& refusal) {
  for (const char* status :
       {"CUDNN_STATUS_NOT_SUPPORTED_RUNTIME_PREREQUISITE_MISSING",
        "CUDNN_STATUS_NOT_SUPPORTED_SUBLIBRARY_UNAVAILABLE", "CUDNN_STATUS_SUBLIBRARY_",
        "CUDNN_STATUS_INTERNAL_ERROR_COMPILATION_FAILED"}) {
    const size_t start = refusal.find(status);
    if (start != std::string::npos) return refusal.substr(start, refusal.find('\n', start) - start);
  }
  return {};
}

/// If either file is missing, cuDNN carries on in silence with the engines that it can compile.
bool has_precompiled_engines() {
  return !loaded_library_path("libcudnn_engines_precompiled.so").empty() &&
         !loaded_library_path("libcudnn_heuristic.so").empty();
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
    Value epsilon = graph_.tensor(static_cast<float>(kBatchNormEpsilon));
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

Transform transform_of(const Graph& graph, int64_t engine) {
  if (graph.has(engine, Note::FFT)) return Transform::fft;
  if (graph.has(engine, Note::WINOGRAD_TILE_13x13)) return Transform::winograd_13x13;
  if (graph.has(engine, Note::WINOGRAD_TILE_4x4)) return Transform::winograd_4x4;
  const bool winograd =
      graph.has(engine, Note::WINOGRAD) || graph.has(engine, Note::WINOGRAD_TILE_6x6);
  return winograd ? Transform::winograd_6x6 : Transform::none;
}

bool keeps_to(Precision precision, const Graph& graph, int64_t engine) {
  // TF32 engines say TENSOR_CORE alone; DOWN_CONVERT_INPUTS means FP32 computed in FP16.
  if (graph.has(engine, Note::TENSOR_CORE) && !allows_tensor_cores(precision)) return false;
  if (graph.has(engine, Note::DOWN_CONVERT_INPUTS)) return false;
  if (graph.has(engine, Note::REDUCED_PRECISION_REDUCTION)) return false;
  // Below FP32 this tile's rounding error is as large as its result, so nothing could verify it.
  return precision == Precision::fp32 || transform_of(graph, engine) != Transform::winograd_13x13;
}

/// Leaves room for the tensors' further copies.
int64_t workspace_limit(const GraphSpec& spec, const PlanTarget& target) {
  int64_t left = target.free_bytes;
  for (const Tensor& tensor : spec.tensors) left -= tensor.bytes();
  return std::max<int64_t>(left, 0) / 4 * 3;
}

/// The engine's index and knobs, and then its notes: `eng34_k2=5 [tensor_core]`.
std::string describe_engine(const Graph& graph, int64_t engine, const Numerics& numerics) {
  constexpr std::array<std::pair<Note, std::string_view>, 6> kShown = {{
      {Note::FFT, "fft"},
      {Note::WINOGRAD, "winograd"},
      {Note::WINOGRAD_TILE_4x4, "tile_4x4"},
      {Note::WINOGRAD_TILE_6x6, "tile_6x6"},
      {Note::WINOGRAD_TILE_13x13, "tile_13x13"},
      {Note::NONDETERMINISTIC, "nondeterministic"},
  }};
  std::vector<std::string_view> notes;
  if (numerics.tensor_cores.value_or(false)) notes.emplace_back("tensor_core");
  for (const auto& [note, name] : kShown) {
    if (graph.has(engine, note)) notes.push_back(name);
  }
  if (graph.is_compiled_at_run_time(engine)) notes.emplace_back("runtime_compiled");
  std::string name;
  check(graph.get_plan_name_at_index(engine, name), "name an engine");
  return notes.empty() ? name : fmt::format("{} [{}]", name, fmt::join(notes, " "));
}

}  // namespace

struct CudnnPlan::State {
  void lower(const PlanTarget& target) {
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

  /// Adds a heuristic mode's engines to the graph's list.
  void rank_engines(fe::HeurMode_t mode, const PlanTarget& target) {
    auto status = graph.create_execution_plans({mode});
    if (status.get_code() != fe::error_code_t::HEURISTIC_QUERY_FAILED) {
      check(status, "rank engines");
      return;
    }
    const std::string refusal = status.get_message();
    std::string cause = fault_in(refusal);
    if (!target.has_driver) {
      // cuDNN then withholds the engines that it compiles at run time. 9.10 does not say why.
      needs_driver |= !cause.empty() || refusal.find("CUDNN_STATUS_") == std::string::npos;
    } else if (!cause.empty()) {
      fault = std::move(cause);
    }
  }

  /// Builds the current engine. Returns whether that worked and its workspace fits.
  bool build_engine(const GraphSpec& spec, const PlanTarget& target) {
    if (auto status = graph.build_plan_at_index(engine); status.is_bad()) {
      last_refusal = one_line(status.get_message());
      if (auto cause = fault_in(status.get_message()); !cause.empty()) fault = std::move(cause);
      return false;
    }
    check(graph.get_workspace_size_plan_at_index(engine, info.workspace_bytes),
          "size the workspace");
    if (info.workspace_bytes <= workspace_limit(spec, target)) return true;
    last_refusal = fmt::format("it needs {} bytes of workspace", info.workspace_bytes);
    lacked_memory = true;
    return false;
  }

  /// Tries the engines from the current one on, and returns whether one was taken.
  bool take_first_usable(const GraphSpec& spec, const PlanTarget& target) {
    for (; engine < graph.get_execution_plan_count(); ++engine) {
      if (spec.precision && !keeps_to(*spec.precision, graph, engine)) {
        was_any_barred = true;
      } else if (!target.has_driver && graph.is_compiled_at_run_time(engine)) {
        needs_driver = true;
      } else if (build_engine(spec, target)) {
        return true;
      }
    }
    return false;
  }

  void choose_engine(const GraphSpec& spec, const PlanTarget& target) {
    rank_engines(fe::HeurMode_t::A, target);
    if (take_first_usable(spec, target)) return;
    rank_engines(fe::HeurMode_t::FALLBACK, target);
    if (take_first_usable(spec, target)) {
      info.notes.emplace_back("from cuDNN's unranked fallbacks, so a faster engine may exist");
      return;
    }
    if (needs_driver) {
      throw NeedsDriver("cuDNN has only run-time-compiled engines for this, which need a driver");
    }
    if (!fault.empty()) throw std::runtime_error("cuDNN failed to prepare its engines: " + fault);
    if (!last_refusal.empty()) {
      throw Unsupported("cuDNN could build none of its engines; the last because " + last_refusal);
    }
    throw Unsupported(was_any_barred ? "cuDNN has no engine that keeps to this precision"
                                     : "cuDNN has no engine for this graph" + spec.hint);
  }

  /// Says why another machine with the same GPU and cuDNN might get a better engine.
  void note_engines_passed_over(const GraphSpec& spec) {
    const auto note = [&](std::string_view cause) {
      info.notes.push_back(fmt::format("a better-ranked engine was passed over: {}", cause));
    };
    if (lacked_memory) note("its workspace does not fit");
    if (needs_driver) note("it is compiled at run time, which needs a driver");
    if (!fault.empty()) note(fault);
    if (spec.precision && graph.is_compiled_at_run_time(engine) && !has_precompiled_engines()) {
      info.notes.emplace_back("cuDNN has not loaded its precompiled engines");
    }
  }

  Graph graph;
  std::vector<std::string> names;
  int64_t engine = 0;
  KernelInfo info;

  // What became of the engines before that one.
  bool was_any_barred = false;
  bool needs_driver = false;
  bool lacked_memory = false;
  std::string last_refusal;
  std::string fault;
};

CudnnPlan::CudnnPlan(const GraphSpec& spec, const PlanTarget& target)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  GraphBuilder(state.graph, spec, state.names).build();
  state.lower(target);
  state.choose_engine(spec, target);
  state.note_engines_passed_over(spec);
  // Pointwise engines carry the Tensor Core note too, with no matrices to use them on.
  state.info.numerics = {spec.precision && state.graph.has(state.engine, Note::TENSOR_CORE),
                         transform_of(state.graph, state.engine)};
  state.info.algorithm = describe_engine(state.graph, state.engine, state.info.numerics);
}

CudnnPlan::CudnnPlan(CudnnPlan&&) noexcept = default;
CudnnPlan::~CudnnPlan() = default;

const KernelInfo& CudnnPlan::info() const {
  return state_->info;
}

CudnnPlan::Arguments CudnnPlan::arguments(const Addresses& addresses) const {
  Arguments by_uid;
  for (int64_t i = 0; i < std::ssize(state_->names); ++i) {
    by_uid[i + 1] = addresses.at(state_->names[i]);
  }
  return by_uid;
}

void CudnnPlan::execute(cudnnHandle_t handle, Arguments& arguments, void* workspace) const {
  check(state_->graph.execute_plan_at_index(handle, arguments, workspace, state_->engine),
        "execute the plan");
}

}  // namespace ridgebench::cuda

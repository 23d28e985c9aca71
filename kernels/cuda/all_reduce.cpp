#include "kernels/cuda/communicators.hpp"

namespace ridgebench::cuda {
namespace {

ncclDataType_t nccl_type(DataType type) {
  if (type == DataType::f32) return ncclFloat32;
  return type == DataType::f16 ? ncclFloat16 : ncclBfloat16;
}

class AllReduceKernel final : public Kernel {
 public:
  AllReduceKernel(const Communicators& clique, const Problem& problem)
      : clique_(clique), elements_(problem.get("elements")), type_(nccl_type(problem.storage())) {
    info.algorithm = std::ssize(clique.members()) == problem.ranks()
                         ? "ncclAllReduce [one_process]"
                         : "ncclAllReduce [process_per_gpu]";
    info.numerics.tensor_cores = false;
  }

  std::unique_ptr<Launch> bind(const Addresses& addresses) override {
    std::vector<std::pair<const void*, void*>> buffers;
    for (const auto& member : clique_.members()) {
      buffers.emplace_back(addresses.at("send", member.rank), addresses.at("receive", member.rank));
    }
    return make_launch([this, buffers] {
      clique_.enqueue([&](size_t i) {
        const auto& member = clique_.members()[i];
        return ncclAllReduce(buffers[i].first, buffers[i].second, elements_, type_, ncclSum,
                             member.communicator.get(), member.gpu->stream());
      });
    });
  }

 private:
  const Communicators& clique_;
  size_t elements_;
  ncclDataType_t type_;
};

}  // namespace

std::unique_ptr<Kernel> prepare_all_reduce(const Communicators& clique, const Problem& problem) {
  return std::make_unique<AllReduceKernel>(clique, problem);
}

}  // namespace ridgebench::cuda

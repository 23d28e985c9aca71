#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

struct nvmlDevice_st;

namespace ridgebench::cuda {

/// Read-only access to one GPU through NVML, which comes with the driver and may be missing.
class Nvml {
 public:
  /// By UUID, as NVML numbers GPUs differently from CUDA. Throws if NVML or the GPU is not found.
  explicit Nvml(const std::string& uuid);

  /// The driver's version, and the settings that bound the GPU's speed, where it reports them.
  [[nodiscard]] std::map<std::string, std::string> properties() const;
  /// Since the driver was loaded. Empty if the GPU has no such counter.
  [[nodiscard]] std::optional<unsigned long long> energy_millijoules() const;

 private:
  std::shared_ptr<void> library_;
  std::shared_ptr<void> initialisation_;  ///< Shuts NVML down.
  nvmlDevice_st* device_ = nullptr;
};

}  // namespace ridgebench::cuda

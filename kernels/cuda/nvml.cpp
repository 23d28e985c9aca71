#include "kernels/cuda/nvml.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvml.h>

#include <array>
#include <stdexcept>

#include "kernels/cuda/status.hpp"

/// The function of that name in the loaded library, with the type that the header gives it.
#define NVML(function) find<decltype(function)>(library_.get(), #function)

namespace ridgebench::cuda {
namespace {

template <class Function>
Function* find(void* library, const char* name) {
  void* address = dlsym(library, name);
  if (address == nullptr) throw std::runtime_error(fmt::format("NVML has no {}", name));
  return reinterpret_cast<Function*>(address);
}

}  // namespace

Nvml::Nvml(const std::string& uuid) {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error("libnvidia-ml.so.1 could not be loaded");
  library_.reset(library, dlclose);
  const auto require = [&](nvmlReturn_t status, std::string_view call) {
    if (status != NVML_SUCCESS) throw_status(call, NVML(nvmlErrorString)(status), false);
  };
  const auto shut_down = NVML(nvmlShutdown);
  require(NVML(nvmlInit_v2)(), "nvmlInit");
  initialisation_.reset(library, [shut_down](void* /*library*/) {
    if (const nvmlReturn_t status = shut_down(); status != NVML_SUCCESS) log_failed_release(status);
  });
  require(NVML(nvmlDeviceGetHandleByUUID)(uuid.c_str(), &device_), "nvmlDeviceGetHandleByUUID");
}

std::map<std::string, std::string> Nvml::properties() const {
  std::map<std::string, std::string> found;
  std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> version{};
  if (NVML(nvmlSystemGetDriverVersion)(version.data(), version.size()) == NVML_SUCCESS) {
    found["driver"] = version.data();
  }
  unsigned milliwatts = 0;
  if (NVML(nvmlDeviceGetEnforcedPowerLimit)(device_, &milliwatts) == NVML_SUCCESS) {
    found["power_limit_w"] = fmt::format("{:g}", milliwatts / 1e3);
  }
  unsigned megahertz = 0;
  if (NVML(nvmlDeviceGetMaxClockInfo)(device_, NVML_CLOCK_SM, &megahertz) == NVML_SUCCESS) {
    found["max_sm_clock_mhz"] = std::to_string(megahertz);
  }
  return found;
}

std::optional<unsigned long long> Nvml::energy_millijoules() const {
  unsigned long long energy = 0;
  if (NVML(nvmlDeviceGetTotalEnergyConsumption)(device_, &energy) != NVML_SUCCESS) return {};
  return energy;
}

}  // namespace ridgebench::cuda

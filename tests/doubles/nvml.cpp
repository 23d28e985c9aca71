// A stand-in for libnvidia-ml.so.1. It is loaded apart from the other doubles and shares no state.

#include <nvml.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "tests/doubles/settings.hpp"
#include "tests/doubles/uuid.hpp"
#include "tests/doubles/violation.hpp"

namespace ridgebench::doubles {
namespace {

constexpr unsigned kMilliwatts = 70'000;

struct Library {
  ~Library() { require(initialisations == 0, "leaked an initialisation of NVML"); }

  int initialisations = 0;
} library;

void require_initialised() {
  require(library.initialisations > 0, "NVML is not initialised");
}

nvmlDevice_t only_handle() {
  return reinterpret_cast<nvmlDevice_t>(&library);
}

template <class Value>
nvmlReturn_t answer(nvmlDevice_t device, Value* to, Value value) {
  require_initialised();
  require(device == only_handle(), "the device handle is not NVML's");
  *to = value;
  return NVML_SUCCESS;
}

}  // namespace

extern "C" {

nvmlReturn_t nvmlInit_v2() {
  ++library.initialisations;
  return NVML_SUCCESS;
}

nvmlReturn_t nvmlShutdown() {
  const Call call;
  require_initialised();
  --library.initialisations;
  return NVML_SUCCESS;
}

const char* nvmlErrorString(nvmlReturn_t status) {
  return status == NVML_ERROR_NOT_FOUND ? "Not Found" : "Unknown Error";
}

nvmlReturn_t nvmlSystemGetDriverVersion(char* version, unsigned bytes) {
  const Call call;
  require_initialised();
  const int length = std::snprintf(version, bytes, "test double");
  return std::cmp_less(length, bytes) ? NVML_SUCCESS : NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char* uuid, nvmlDevice_t* device) {
  const Call call;
  require_initialised();
  for (int ordinal = 0; ordinal < device_count(); ++ordinal) {
    if (uuid != fmt::format("{}{:02x}", kUuidText, ordinal)) continue;
    *device = only_handle();
    return NVML_SUCCESS;
  }
  return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetEnforcedPowerLimit(nvmlDevice_t device, unsigned* milliwatts) {
  const Call call;
  return answer(device, milliwatts, kMilliwatts);
}

nvmlReturn_t nvmlDeviceGetMaxClockInfo(nvmlDevice_t device, nvmlClockType_t clock,
                                       unsigned* megahertz) {
  const Call call;
  const DescribedDevice& described = described_device();
  const int kilohertz =
      clock == NVML_CLOCK_MEM ? described.memory_clock_khz : described.sm_clock_khz;
  return answer(device, megahertz, static_cast<unsigned>(kilohertz / 1000));
}

nvmlReturn_t nvmlDeviceGetTotalEnergyConsumption(nvmlDevice_t device,
                                                 unsigned long long* millijoules) {
  const Call call;
  const unsigned long long tenths_of_seconds =
      std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(100);
  return answer(device, millijoules, tenths_of_seconds * kMilliwatts / 10);
}

}  // extern "C"
}  // namespace ridgebench::doubles

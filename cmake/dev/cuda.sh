# shellcheck shell=bash disable=SC2034,SC2154
# Finds the machine's CUDA toolkit, cuDNN and NCCL for ./dev, and takes what is missing from
# conda-forge. Sets $cuda_options for CMake.

readonly frontend_packages=(python=3.12 pip pip:nvidia-cudnn-frontend==1.35.1)
readonly toolkit_packages=(cuda-nvcc-impl cuda-cudart-dev cuda-nvrtc-dev libcublas-dev)

has_cuda() { [[ ${cuda_options[0]} != -DRIDGEBENCH_CUDA=OFF ]]; }

# A toolkit that is older than 12 counts as missing.
find_nvcc() {
  local candidate
  for candidate in "${CUDACXX:-}" "${CUDA_HOME:-/nonexistent}/bin/nvcc" "$(type -P nvcc)" \
    "${RIDGEBENCH_SYSTEM_ROOT:-}/usr/local/cuda/bin/nvcc"; do
    [[ -x $candidate ]] || continue
    nvcc=$(readlink -f "$candidate")
    nvcc_release=$("$nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
    ((${nvcc_release%%.*} >= 12)) && return
  done
  return 1
}

# find_header NAME PATTERN: the first header of that name with a line that matches.
find_header() {
  local folder system=${RIDGEBENCH_SYSTEM_ROOT:-}
  for folder in "${CUDNN_ROOT:-/nonexistent}/include" "${NCCL_ROOT:-/nonexistent}/include" \
    "$toolkit"/include "$toolkit"/targets/*/include "$system"/usr/local/include \
    "$system"/usr/include "$system"/usr/include/*-linux-gnu; do
    grep -qsE "$2" "$folder/$1" && return
  done
  return 1
}

# use_parts CUDA_MAJOR PACKAGE...; sets $prefix.
use_parts() {
  local major=$1
  shift
  ensure_environment cuda "cuda-version=$major" "$@" "${frontend_packages[@]}"
  cuda_options=(
    -DRIDGEBENCH_CUDA=ON
    "-DRIDGEBENCH_CUDA_PARTS=$prefix;$prefix/pip"
    "-DCMAKE_CUDA_HOST_COMPILER=$build_prefix/bin/g++"
    "-DCMAKE_CUDA_COMPILER_LAUNCHER=$build_prefix/bin/ccache"
  )
}

# use_cuda_from_conda_forge CUDA_MAJOR [volta]. cuDNN 9.11 dropped Volta.
use_cuda_from_conda_forge() {
  local cudnn=libcudnn-dev=9
  if [[ ${2:-} == volta ]]; then cudnn=libcudnn-dev=9.10; fi
  use_parts "$1" "${toolkit_packages[@]}" cuda-nvml-dev nccl=2 "$cudnn"
  cuda_options+=("-DCMAKE_CUDA_COMPILER=$prefix/bin/nvcc" -DRIDGEBENCH_PREFER_CUDA_PARTS=ON)
}

use_installed_toolkit() {
  local missing=()
  toolkit=$(dirname "$(dirname "$nvcc")")
  find_header cudnn_version.h 'define CUDNN_MAJOR +9' || missing+=(libcudnn-dev=9)
  find_header nccl.h 'define NCCL_MAJOR +2' || missing+=(nccl=2)
  find_header nvml.h 'define NVML_API_VERSION' || missing+=(cuda-nvml-dev)
  use_parts "${nvcc_release%%.*}" "${missing[@]}"
  cuda_options+=("-DCMAKE_CUDA_COMPILER=$nvcc")
}

# Sets $driver_major, the newest CUDA that the driver runs, and $capability, as 75 for 7.5.
find_driver() {
  driver_major=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA[A-Z ]* Version: *\([0-9]*\).*/\1/p') || true
  capability=$(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    tr -d . | grep -xE '[0-9]+' | sort -n | head -n 1) || true
  [[ -n $driver_major ]]
}

use_cuda() {
  cuda_options=(-DRIDGEBENCH_CUDA=OFF)
  if [[ ${RIDGEBENCH_CUDA:-} == off ]]; then
    say "RIDGEBENCH_CUDA is off: building the CPU backend alone"
  elif find_driver && ((driver_major < 12)); then
    say "the driver runs CUDA $driver_major, and 12 is needed: building the CPU backend alone"
  elif ((${capability:-75} < 75)); then
    say "this GPU needs CUDA 12 and cuDNN 9.10: using conda-forge's"
    use_cuda_from_conda_forge 12 volta
    cuda_options+=("-DCMAKE_CUDA_ARCHITECTURES=$capability")
  elif find_nvcc && ((${nvcc_release%%.*} <= ${driver_major:-99})); then
    use_installed_toolkit
  elif [[ -n $driver_major ]]; then
    say "no CUDA toolkit that the driver can run: using conda-forge's"
    use_cuda_from_conda_forge $((driver_major < 13 ? 12 : 13))
  else
    say "no NVIDIA driver and no CUDA toolkit: building the CPU backend alone"
  fi
}

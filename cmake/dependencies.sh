# shellcheck shell=bash disable=SC2034,SC2119,SC2120,SC2154
# The two sets of dependencies, for scripts that set $root to the checkout. Each use_ function
# installs what is missing, puts it first on the PATH and names the CMake preset in $preset.

debian_packages=(
  g++ cmake ninja-build pkg-config libhwy-dev libtbb-dev libxxhash-dev
  libgtest-dev libgmock-dev librapidcheck-dev nlohmann-json3-dev tzdata
  libbenchmark-dev libxsimd-dev
)
arm64_packages=(
  libhwy-dev libhwy1 libtbb-dev libtbb12 libtbbmalloc2 libtbbbind-2-5 libxxhash-dev
  libgtest-dev libgmock-dev librapidcheck-dev nlohmann-json3-dev
)

fail() {
  echo "run: $*" >&2
  exit 1
}

conda_tool() { type -P micromamba || type -P mamba || type -P conda; }

has_conda() { [[ ${ASOFX_ENV:-} != system && -n ${ASOFX_ENV:-$(conda_tool)} ]]; }

# sync_environment PREFIX FILE: creates the environment, or updates it when the file has changed.
sync_environment() (
  cmp -s "$2" "$1/environment.yml" && return
  tool=$(conda_tool) || fail "$2 needs micromamba, mamba or conda on the PATH"
  if [[ -d $1/conda-meta ]]; then verb=update; else verb=create; fi
  CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$tool" env "$verb" -p "$1" -f "$2" </dev/null >&2 ||
    fail "could not $verb $1"
  cp "$2" "$1/environment.yml"
)

use_conda() {
  has_conda || fail "this needs conda-forge's packages: put micromamba, mamba or conda on the PATH"
  [[ -n ${ASOFX_ENV:-} ]] || sync_environment "$root/build/env" "$root/environment.yml"
  CONDA_PREFIX=$(realpath -m "${ASOFX_ENV:-$root/build/env}")
  [[ -d $CONDA_PREFIX/conda-meta ]] || fail "ASOFX_ENV: $CONDA_PREFIX is no conda environment"
  export CONDA_PREFIX CMAKE_PREFIX_PATH=$CONDA_PREFIX PATH=$CONDA_PREFIX/bin:$PATH
  export CC=$CONDA_PREFIX/bin/cc CXX=$CONDA_PREFIX/bin/c++
  preset=full
}

# use_debian [MORE PACKAGES]
use_debian() {
  type -P dpkg-query >/dev/null || fail "needs Debian's packages or conda: see docs/install.md"
  local package missing=() sudo=()
  for package in "${debian_packages[@]}" "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  if ((${#missing[@]})); then
    ((EUID == 0)) || sudo=(sudo)
    echo "run: installing ${missing[*]}" >&2
    "${sudo[@]}" apt-get update </dev/null >&2
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y --no-install-recommends "${missing[@]}" </dev/null >&2
  fi
  unset CONDA_PREFIX CMAKE_PREFIX_PATH CC CXX
  export PATH=/usr/bin:$PATH
  preset=core
}

# The last package names the functions in a sanitizer's stack trace.
use_clang() {
  use_debian clang-19 libclang-rt-19-dev llvm-19
  preset=clang
}

# Unpacks Debian's arm64 packages under build/, so that the machine keeps its architectures.
use_arm64() {
  use_debian g++-aarch64-linux-gnu
  preset=arm64
  local state=$root/build/arm64/apt sysroot=$root/build/arm64/sysroot package
  [[ -d $sysroot ]] && return
  local apt=(apt-get -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o "Dir::State=$state" -o Dir::State::status=/dev/null -o "Dir::Cache=$state")
  rm -rf "$state"
  mkdir -p "$state/lists/partial"
  "${apt[@]}" update </dev/null >&2
  (cd "$state" && "${apt[@]}" download "${arm64_packages[@]}" </dev/null >&2)
  for package in "$state"/*.deb; do dpkg-deb --extract "$package" "$state/unpacked"; done
  mv "$state/unpacked" "$sysroot"
  rm -rf "$state"
}

use_dependencies() {
  if has_conda; then
    use_conda
  else
    use_debian
    echo "run: using Debian's packages, which leaves out the asofx command, the Python package," \
      "the Arrow C++ example and the race against peers. They need micromamba, mamba or conda." >&2
  fi
}

# Everything that builds, tests and benchmarks asofx. `./run` creates it under build/env.
name: asofx
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - c-compiler
  - cxx-compiler
  - binutils
  - cmake >=3.25
  - ninja
  - pkg-config
  # Library
  - libhwy >=1.0.3,<2
  - tbb-devel >=2021.8
  - xxhash >=0.8.1
  # Command line
  - libarrow >=21
  - libarrow-compute >=21
  - libparquet >=21
  - cli11 >=2.6,<3
  - indicators >=2.3,<3
  - libiconv
  # Python package
  - python >=3.11,<3.14  # The wheel is also tested with pandas 2.2.3, which ends there.
  - nanobind >=2.4,<3
  - scikit-build-core >=0.11
  - numpy >=2
  - pip
  - auditwheel >=6
  - patchelf
  # Tests
  - gtest >=1.12
  - gmock >=1.12
  - rapidcheck
  - nlohmann_json >=3.11,<4
  - pytest >=8
  - hypothesis >=6
  - pytz
  - tzdata
  - dask-core >=2026.8
  - distributed
  # Benchmarks and peers
  - benchmark >=1.7,<2
  - xsimd >=8
  - pandas >=3
  - polars >=1.30,<2
  - pyarrow >=21
  - python-duckdb >=1.3,<2
  - matplotlib-base >=3.8
  # Linters
  - clang-tools >=22,<23
  - clang-22  # The built-in headers that clang-tidy needs.
  - ruff >=0.16,<0.17
  - mypy >=2,<3
  - pandas-stubs

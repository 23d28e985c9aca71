# What `./dev lint` adds to environment.yml.
name: ridgebench-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - clang=22
  - shellcheck
  - python=3.12
  - ruff
  - mypy
  - biome=2.4

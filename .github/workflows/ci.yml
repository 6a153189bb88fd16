name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]  # the oldest and newest that pyproject.toml declares
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: bash .ci/run

  lowest:  # the quick tests, at the lowest version of each dependency that pyproject.toml allows
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      TREEVO_OFFLINE: "1"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install uv
      - run: uv venv && uv pip install --resolution lowest-direct -r pyproject.toml --all-extras -e .
      - run: . .venv/bin/activate && pytest

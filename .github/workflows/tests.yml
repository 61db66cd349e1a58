name: Tests

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.command }} on ${{ matrix.python }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { command: .ci/run, python: "3.11" }
          - { command: .ci/run tests, python: "3.14" }
          - { command: tools/sanitize.sh, python: "3.11" }
    env:
      # The public data sets are not in the repository: their tests are skipped.
      LINLOSS_DATA: ""
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: ${{ matrix.command }}

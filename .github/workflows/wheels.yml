name: Wheels

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sdist:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: ls "dist/linloss-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@v7
        with:
          name: dist-sdist
          path: dist/*.tar.gz
          if-no-files-found: error

  wheels:
    needs: sdist
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        runner:
          - ubuntu-latest
          - ubuntu-24.04-arm
          - macos-15-intel
          - macos-latest
          - windows-latest
          - windows-11-arm
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: dist-sdist
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build each wheel from the sdist, install it and test it
        shell: bash
        run: |
          python -m pip install "cibuildwheel~=4.4.0"
          python -m cibuildwheel --output-dir wheelhouse linloss-*.tar.gz
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.runner }}
          path: wheelhouse/*.whl
          if-no-files-found: error

  tests:
    if: github.event_name == 'push' && github.ref_type == 'tag'
    uses: ./.github/workflows/tests.yml

  # Runs only after `tests`, so only for a pushed tag. It runs none of the project's code.
  publish:
    needs: [wheels, tests]
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1

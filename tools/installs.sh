#!/usr/bin/env bash
# Install the package in the ways that users do, on x86-64 Linux with micromamba.
# Usage: tools/installs.sh [CHECK...]
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

(($#)) || set -- wheel oldest oldest-polars free-threaded git-url

python_from() {
    local prefix
    prefix=$(conda_python linux-64 "$1") && echo "$prefix/bin/python"
}

# The abi3 wheel, from the sdist, repaired as for a release. It goes to $WORK/wheelhouse.
need_wheel() {
    [[ ! -d $WORK/wheelhouse ]] || return 0
    need_tools abi3audit auditwheel patchelf
    build_wheel python3 "$WORK/dist"
    PATH=$TOOLS:$PATH auditwheel repair -w "$WORK/wheelhouse" "$WORK"/dist/*.whl
}

# test_installed FOLDER: the core's tests, on what that environment holds.
test_installed() {
    "$1/bin/pip" install -q -r <(requirements test-core)
    "$1/bin/pytest" -q "${CORE_TESTS[@]}"
}

check_wheel() {
    local module version python
    need_wheel
    "$TOOLS/abi3audit" --strict "$WORK"/wheelhouse/*-cp311-abi3-manylinux*.whl
    python3 -m zipfile -e "$WORK"/wheelhouse/*.whl "$WORK/unpacked"
    for module in "$WORK"/unpacked/linloss/_core/*.so; do
        diff <(echo) <("$TOOLS/patchelf" --print-rpath "$module")
    done
    for version in 3.11 3.12 3.13 3.14; do
        python=$(python_from python=$version)
        "$python" --version
        install_and_run_demo "$python" "$WORK/$version" "$WORK"/wheelhouse/*.whl
    done
}

check_oldest() {
    local python
    need_wheel
    python=$(python_from python=3.11)
    requirements dependencies | sed 's/>=/==/' | tee "$WORK/oldest.txt"
    install_and_run_demo "$python" "$WORK/oldest" "$WORK"/wheelhouse/*.whl -c "$WORK/oldest.txt"
    test_installed "$WORK/oldest"
}

check_oldest_polars() {
    need_wheel
    install_and_run_demo python3 "$WORK/polars" "$WORK"/wheelhouse/*.whl
    "$WORK/polars/bin/pip" install -q -r <(requirements test-core dask) \
        "$(requirements test | sed -n 's/^polars>=/polars==/p')"
    "$WORK/polars/bin/pytest" -q -k "frames or pairing or line_up"
}

check_free_threaded() {
    local python
    python=$(python_from python-freethreading=3.14)
    # conda-forge's Python names a compiler of its own.
    CC=cc build_wheel "$python" "$WORK/dist-free"
    install_and_run_demo "$python" "$WORK/free" "$WORK"/dist-free/*-cp314t-*.whl
    # A module that has not declared itself safe would bring the GIL back as it loads.
    "$WORK/free/bin/python" - <<'PYTHON'
import sys, linloss
for kernel in linloss.info().kernels:
    with linloss.config_context(kernel=kernel):
        linloss.mean_loss([1], [1], [1], 0)
assert not sys._is_gil_enabled()
PYTHON
    PYTHON_GIL=0 test_installed "$WORK/free"
}

check_git_url() {
    git init -q
    git add .
    git -c user.name=test -c user.email=test@example.com commit -q -m "Copy the work tree"
    python3 -m venv "$WORK/git"
    "$WORK/git/bin/pip" install -q "git+file://$PWD"
    "$WORK/git/bin/linloss" demo | grep -F 62.5 | tail -n 1
}

run_checks "$@"

#!/usr/bin/env bash
# Run the tests on a bounds-checked build under AddressSanitizer and UBSan. Needs GCC on Linux.
# Usage: tools/sanitize.sh [PYTEST_ARGUMENT...]
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

python3 -m venv "$WORK/venv"
CC=gcc LINLOSS_SANITIZE=1 "$WORK/venv/bin/pip" install -q ".[test]"

# Python is not instrumented, so the runtime must load first; with the C++ library, through which
# it follows exceptions. Python's own allocator would hide overruns, and it never frees at exit.
# A report ends the process, so pytest must leave the file descriptors alone.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)" \
    PYTHONMALLOC=malloc ASAN_OPTIONS=detect_leaks=0 UBSAN_OPTIONS=print_stacktrace=1 \
    "$WORK/venv/bin/pytest" -q --capture=sys "$@"

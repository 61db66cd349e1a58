#!/usr/bin/env bash
# Test the core on other processors, systems and compilers, from x86-64 Debian with micromamba.
# Usage: tools/platforms.sh [CHECK...]
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

(($#)) || set -- nehalem haswell aarch64 windows clang fast-math macos
FOREIGN_PYTHON=3.12
# A forced BLAS kernel may be one that the emulated processor lacks.
unset OPENBLAS_CORETYPE

need_debian() {
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    if ! dpkg -s "$@" &>/dev/null; then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$@"
    fi
}

# build NAME [BUILD_EXT_OPTION...]: put the package in $WORK/NAME, through setup.py.
build() {
    "$TOOLS/python" setup.py -q build --build-lib "$WORK/$1" --build-temp "$WORK/objects/$1" \
        build_ext "${@:2}"
}

# foreign_packages WHEEL_PLATFORM...: print the folder of what the core's tests import there.
foreign_packages() {
    local folder
    folder=$CACHE/$1-$(requirements dependencies test-core | cksum | cut -d ' ' -f 1)
    # pip reads markers for this machine, so it would leave out pytest's need on Windows.
    [[ -d $folder ]] || "$TOOLS/pip" install -q --target "$folder" --only-binary :all: \
        --python-version $FOREIGN_PYTHON "${@/#/--platform=}" \
        -r <(requirements dependencies test-core) colorama >&2 || return
    echo "$folder"
}

# test_emulated KERNELS PYTHON...: check which builds of the loops it finds, then test them.
test_emulated() {
    "${@:2}" -c "import linloss; k = linloss.info().kernels; assert k == tuple('$1'.split()), k"
    "${@:2}" -m pytest -q -m "not slow" "${CORE_TESTS[@]}"
}

test_native() {
    PYTHONPATH=$WORK/$1 "$TOOLS/python" -m pytest -q "${CORE_TESTS[@]}"
}

# test_old_x86 CPU KERNELS
test_old_x86() {
    need_debian qemu-user
    build gcc
    PYTHONPATH=$WORK/gcc test_emulated "$2" qemu-x86_64 -cpu "$1" "$TOOLS/python"
}

check_nehalem() {
    test_old_x86 Nehalem baseline
}

check_haswell() {
    # Under qemu 7.2, NumPy's AVX2 argsort gives a wrong order or crashes, so NumPy goes without.
    export NPY_DISABLE_CPU_FEATURES=X86_V3
    # qemu warns at each start about the system features that it lacks.
    test_old_x86 Haswell-noTSX,-pcid,-x2apic,-tsc-deadline,-invpcid "avx2 baseline"
}

check_aarch64() {
    local prefix packages
    need_debian qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    prefix=$(conda_python linux-aarch64 python=$FOREIGN_PYTHON)
    packages=$(foreign_packages manylinux_2_28_aarch64 manylinux2014_aarch64)
    CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" \
        CFLAGS="-DNDEBUG -I$prefix/include/python$FOREIGN_PYTHON" build aarch64
    PYTHONPATH=$WORK/aarch64:$packages test_emulated baseline \
        qemu-aarch64 -L /usr/aarch64-linux-gnu "$prefix/bin/python"
}

check_windows() {
    local prefix packages module
    need_debian wine wine64 gcc-mingw-w64-x86-64-win32
    prefix=$(conda_python win-64 python=$FOREIGN_PYTHON)
    packages=$(foreign_packages win_amd64)
    CC=x86_64-w64-mingw32-gcc LDSHARED="x86_64-w64-mingw32-gcc -shared -static-libgcc" \
        CFLAGS="-DNDEBUG -I$prefix/include" build windows -L "$prefix/libs" -l python3
    for module in "$WORK"/windows/linloss/_core/*.abi3.so; do
        mv "$module" "${module%.abi3.so}.pyd"
    done
    export WINEPREFIX=$CACHE/wine WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;wbemprox=d'
    # Python under Wine needs pipes for its standard streams.
    : | PYTHONPATH="Z:$WORK/windows;Z:$packages" wine "$prefix/python.exe" -m pytest -q \
        "${CORE_TESTS[@]}" 2>&1 | cat
}

check_clang() {
    need_debian clang
    CC=clang build clang
    test_native clang
}

check_fast_math() {
    CFLAGS="-Ofast -ffast-math -ffp-contract=fast -march=native" build fast-math
    test_native fast-math
}

# compile_for_mac CONDA_PLATFORM ARCHITECTURE
compile_for_mac() {
    local prefix compiler="$TOOLS/python -m ziglang cc -target $2-macos.11.0"
    prefix=$(conda_python "$1" python=$FOREIGN_PYTHON)
    CC=$compiler LDSHARED="$compiler -shared -undefined dynamic_lookup" \
        CFLAGS="-DNDEBUG -I$prefix/include/python$FOREIGN_PYTHON" build "$1"
    (cd "$WORK/$1/linloss/_core" && file ./*.so | grep Mach-O)
}

check_macos() {
    need_debian file
    need_tools ziglang
    compile_for_mac osx-arm64 aarch64
    compile_for_mac osx-64 x86_64
}

need_tools
run_checks "$@"

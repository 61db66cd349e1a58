"""The build asks the real compiler for its target, and CFLAGS cannot change a result."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

pytest.importorskip("setuptools")  # It provides distutils.
from distutils.ccompiler import new_compiler
from distutils.sysconfig import customize_compiler

build = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[2] / "build_flags.py")))

X86_64 = build.Target(False, frozenset({"x86-64"}))
ARM = build.Target(False, frozenset({"arm64"}))
APPLE_UNIVERSAL = build.Target(False, frozenset({"x86-64", "arm64"}))
MSVC_X64 = build.Target(True, frozenset({"x86-64"}))
MSVC_ARM = build.Target(True, frozenset({"arm64"}))
EXACT = "-O3 -g0 -fno-wrapv -fno-fast-math -ffp-contract=off"
AVX512 = [f"-mavx512{name}" for name in ("f", "cd", "bw", "dq", "vl")]


@pytest.mark.parametrize(
    ("target", "common", "kernels"),
    [
        pytest.param(
            X86_64, EXACT, {"avx2": "-mavx2 -mfma", "avx512": " ".join(AVX512)}, id="GCC, Clang"
        ),
        pytest.param(ARM, EXACT, {}, id="Arm"),
        pytest.param(
            APPLE_UNIVERSAL,
            EXACT,
            {
                "avx2": "-Xarch_x86_64 -mavx2 -Xarch_x86_64 -mfma",
                "avx512": " ".join(f"-Xarch_x86_64 {flag}" for flag in AVX512),
            },
            id="universal Mac",
        ),
        pytest.param(
            MSVC_X64, "/fp:precise", {"avx2": "/arch:AVX2", "avx512": "/arch:AVX512"}, id="MSVC x64"
        ),
        pytest.param(MSVC_ARM, "/fp:precise", {}, id="MSVC Arm"),
    ],
)
def test_modules_and_their_flags(target, common, kernels):
    expected = {"driver": "", "baseline": ""} | kernels
    assert {module: build.compile_flags(target, module) for module in build.modules(target)} == {
        module: f"{common} {flags}".split() for module, flags in expected.items()
    }


def test_msvc_gets_no_flag_of_gcc():
    assert build.link_flags(MSVC_X64) == []
    with pytest.raises(SystemExit, match="needs GCC or Clang"):
        build.compile_flags(MSVC_X64, "driver", sanitize=True)


def test_no_folder_of_this_machine_is_searched_at_run_time():
    linker = ["cc", "-shared", "-Wl,-rpath,/a", "-Wl,-rpath=/b", "-Wl,-rpath-link,/c", "-L/a"]
    assert build.without_search_paths(linker) == ["cc", "-shared", "-Wl,-rpath-link,/c", "-L/a"]


@pytest.fixture
def make_compiler(monkeypatch):
    """Set a compiler up as setuptools does, from CC and CFLAGS."""

    def make(program, flags=""):
        if os.name == "nt" or not shutil.which(program):
            pytest.skip(f"needs {program} on Linux or macOS")
        for name in ("LDSHARED", "LDFLAGS", "CPPFLAGS", "LD_PRELOAD"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("CC", program)
        monkeypatch.setenv("CFLAGS", f"-DNDEBUG {flags}")
        compiler = new_compiler()
        customize_compiler(compiler)
        return compiler

    return make


@pytest.mark.parametrize(
    ("program", "flags", "target"),
    [
        ("x86_64-linux-gnu-gcc", "-flto", X86_64),
        ("aarch64-linux-gnu-gcc", "", ARM),
        ("clang", "--target=x86_64-apple-macos11", X86_64),
        ("clang", "--target=arm64-apple-macos11 -flto", ARM),
    ],
)
def test_the_target_is_the_compilers_not_the_hosts(make_compiler, program, flags, target):
    compiler = make_compiler(program, flags)
    assert build.find_target(compiler) == target


def test_an_unsupported_target_is_refused(make_compiler):
    with pytest.raises(SystemExit, match="x86-64 or 64-bit Arm"):
        build.find_target(make_compiler("x86_64-linux-gnu-gcc", "-m32"))


SHORTCUTS = """
double multiply_add(double a, double b, double c) { return a * b + c; }
double add_and_remove(double a, double b) { return (a + b) - b; }
int is_nan(double a) { return a != a; }
"""
LIST_SHORTCUTS_TAKEN = """
import ctypes, sys
library, double, tiny = ctypes.CDLL(sys.argv[1]), ctypes.c_double, float("1e-310")
library.multiply_add.restype = library.add_and_remove.restype = double
taken = {
    "fused": library.multiply_add(double(1 + 2**-30), double(1 - 2**-30), double(-1)) != 0,
    "reordered": library.add_and_remove(double(1), double(1e20)) != 0,
    "finite": not library.is_nan(double(float("nan"))),
    "flushed": tiny * 2 == 0,
}
print(*(name for name in taken if taken[name]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="loads a Linux library")
@pytest.mark.parametrize("program", ["gcc", "clang"])
@pytest.mark.parametrize(
    "flags",
    [
        "-Ofast -march=native",
        "-O2 -ffast-math -ffp-contract=fast -march=native",
        "-O2 -funsafe-math-optimizations -ffinite-math-only",
    ],
)
def test_cflags_cannot_change_the_arithmetic(make_compiler, tmp_path, program, flags):
    compiler = make_compiler(program, flags)
    source, library = tmp_path / "shortcuts.c", str(tmp_path / "shortcuts.so")
    source.write_text(SHORTCUTS)

    def shortcuts_taken(compile_flags, link_flags):
        built = compiler.compile([str(source)], str(tmp_path), extra_postargs=compile_flags)
        Path(library).unlink(missing_ok=True)
        compiler.link_shared_object(built, library, extra_postargs=link_flags)
        command = [sys.executable, "-c", LIST_SHORTCUTS_TAKEN, library]
        return subprocess.check_output(command, text=True).split()

    target = build.find_target(compiler)
    assert "reordered" in shortcuts_taken([], [])
    assert shortcuts_taken(build.compile_flags(target, "baseline"), build.link_flags(target)) == []

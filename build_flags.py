"""Which builds of the loops a compiler's target gets, and with which flags."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

X86_64 = "x86-64"
ARM64 = "arm64"

_PROBE = f"""
#if defined(__x86_64__) || defined(_M_X64)
const char target[] = "target is {X86_64}";
#elif defined(__aarch64__) || defined(_M_ARM64)
const char target[] = "target is {ARM64}";
#endif
"""

# These follow the user's CFLAGS, and the last word wins. Clang's -fno-fast-math switches
# contraction back on, so it comes before -ffp-contract=off.
_EXACT = ["-fno-fast-math", "-ffp-contract=off"]
# MSVC has no flag against contraction: the headers say `#pragma fp_contract(off)`.
_MSVC_EXACT = ["/fp:precise"]
_TUNED = ["-O3", "-g0", "-fno-wrapv"]
_SANITIZED = ["-O1", "-g1", "-fno-wrapv", "-fsanitize=address,undefined", "-fno-sanitize-recover"]

_X86_KERNELS = {
    "avx2": ["-mavx2", "-mfma"],
    "avx512": ["-mavx512f", "-mavx512cd", "-mavx512bw", "-mavx512dq", "-mavx512vl"],
}


class Target(NamedTuple):
    """A compiler's dialect, and the processors that it builds for: two, for a universal Mac."""

    msvc: bool
    architectures: frozenset[str]


def find_target(compiler: Any) -> Target:
    """Ask a setuptools compiler itself, since CC, CFLAGS and ARCHFLAGS can each redirect it."""
    msvc = compiler.compiler_type == "msvc"
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "target.c")
        source.write_text(_PROBE)
        # Link-time optimisation would encode the text that we look for.
        (built,) = compiler.compile(
            [str(source)], output_dir=folder, extra_postargs=["/GL-" if msvc else "-fno-lto"]
        )
        content = Path(built).read_bytes()
    found = frozenset(name for name in (X86_64, ARM64) if f"target is {name}".encode() in content)
    if not found:
        raise SystemExit("linloss needs a C compiler that builds for x86-64 or 64-bit Arm")
    return Target(msvc, found)


def modules(target: Target) -> list[str]:
    """Name the driver and each build of the loops."""
    return ["driver", "baseline", *(_X86_KERNELS if X86_64 in target.architectures else ())]


def compile_flags(target: Target, module: str, *, sanitize: bool = False) -> list[str]:
    if target.msvc:
        if sanitize:
            raise SystemExit("LINLOSS_SANITIZE needs GCC or Clang")
        return _MSVC_EXACT + ([f"/arch:{module.upper()}"] if module in _X86_KERNELS else [])
    instructions = _X86_KERNELS.get(module, [])
    if len(target.architectures) > 1:
        # The Arm half of these modules is plain NEON, and is never imported.
        instructions = [word for flag in instructions for word in ("-Xarch_x86_64", flag)]
    return (_SANITIZED if sanitize else _TUNED) + _EXACT + instructions


def link_flags(target: Target, *, sanitize: bool = False) -> list[str]:
    """CFLAGS reach the linker too, where fast-math makes the whole process flush tiny numbers."""
    if target.msvc:
        return []
    return ["-fno-unsafe-math-optimizations", *compile_flags(target, "driver", sanitize=sanitize)]


def without_search_paths(linker: list[str]) -> list[str]:
    """Drop the folders of this machine that some Pythons write into every extension."""
    return [word for word in linker if not word.startswith(("-Wl,-rpath,", "-Wl,-rpath="))]

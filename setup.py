"""Build the driver once, and the loops once per instruction set."""

import os
import sys
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Build front ends run this file without its folder on the path.
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
import build_flags

CORE = "src/linloss/_core"
SANITIZE = os.environ.get("LINLOSS_SANITIZE") == "1"
BUILD = "build/sanitized" if SANITIZE else "build"
# A wheel built on Python 3.11 serves every later one. A build on a later Python may use what 3.11
# lacks, so it is tagged for that Python alone, as every free-threaded build is.
ABI3 = sys.version_info[:2] == (3, 11)

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": SANITIZE,
    "initializedcheck": SANITIZE,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "freethreading_compatible": True,
}


def extension(module: str) -> Extension:
    macros: list[tuple[str, str | None]] = [(f"LINLOSS_{module.upper()}", None)]
    if ABI3:
        macros.append(("Py_LIMITED_API", "0x030B0000"))
    return Extension(
        f"linloss._core._{module}",
        [f"{CORE}/_{module}.pyx"],
        include_dirs=[CORE],
        depends=[*glob(f"{CORE}/*.h"), "build_flags.py"],
        define_macros=macros,
        py_limited_api=ABI3,
    )


EXTENSIONS = {module: extension(module) for module in ("driver", "baseline", "avx2", "avx512")}


class BuildForTarget(build_ext):
    """Choose the modules and their flags once the compiler is known."""

    def build_extensions(self) -> None:
        target = build_flags.find_target(self.compiler)
        if not target.msvc:
            self.compiler.linker_so = build_flags.without_search_paths(self.compiler.linker_so)
        self.extensions.clear()
        for module in build_flags.modules(target):
            chosen = EXTENSIONS[module]
            (translated,) = cythonize(
                chosen, build_dir=BUILD, include_path=["src"], compiler_directives=DIRECTIVES
            )
            chosen.sources = translated.sources
            chosen.extra_compile_args = build_flags.compile_flags(target, module, sanitize=SANITIZE)
            chosen.extra_link_args = build_flags.link_flags(target, sanitize=SANITIZE)
            self.extensions.append(chosen)
        self.parallel = self.parallel or os.cpu_count()
        super().build_extensions()


setup(
    ext_modules=list(EXTENSIONS.values()),
    cmdclass={"build_ext": BuildForTarget},
    options={
        "build": {"build_base": BUILD},
        "bdist_wheel": {"py_limited_api": "cp311"} if ABI3 else {},
    },
)

"""Build the driver once, and the loops once per instruction set."""

import sysconfig
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

CORE = "src/linloss/_core"
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-ffp-contract=off"]
KERNELS = {"baseline": []}
if sysconfig.get_platform().endswith("x86_64"):
    KERNELS["avx2"] = ["-mavx2"]
    KERNELS["avx512"] = [f"-mavx512{name}" for name in ("f", "cd", "bw", "dq", "vl")]

extensions = [
    Extension(
        f"linloss._core._{name}",
        [f"{CORE}/_{name}.pyx"],
        include_dirs=[CORE],
        depends=glob(f"{CORE}/*.h"),
        define_macros=[(f"LINLOSS_{name.upper()}", None), ("Py_LIMITED_API", "0x030B0000")],
        extra_compile_args=FLAGS + flags,
        py_limited_api=True,
    )
    for name, flags in {"driver": [], **KERNELS}.items()
]

setup(
    ext_modules=cythonize(
        extensions,
        build_dir="build",
        include_path=["src"],
        compiler_directives={
            "language_level": 3,
            "boundscheck": False,
            "wraparound": False,
            "initializedcheck": False,
            "cdivision": True,
            "auto_pickle": False,
            "freethreading_compatible": True,
        },
    )
)

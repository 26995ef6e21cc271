"""Builds the extension against the stable ABI, so that one wheel serves Python 3.10 and later."""

import sysconfig
from glob import glob

from setuptools import Extension, setup

# Free-threaded builds of Python have no stable ABI.
stable_abi = not sysconfig.get_config_var("Py_GIL_DISABLED")

setup(
    ext_modules=[
        Extension(
            "tree_sitter_ptx._binding",
            sources=["bindings/python/tree_sitter_ptx/binding.c", "src/parser.c"],
            depends=glob("src/tree_sitter/*.h") + glob("bindings/c/tree_sitter/*.h"),
            include_dirs=["bindings/c", "src"],
            define_macros=[("Py_LIMITED_API", "0x030A0000")] if stable_abi else [],
            py_limited_api=stable_abi,
        )
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}} if stable_abi else {},
)

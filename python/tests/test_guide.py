"""The manual's Python runs, and the package needs only NumPy."""

import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/guide-python.md"])
def test_code_in_the_manual(page: str) -> None:
    text = (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)


def test_only_numpy_is_imported() -> None:
    script = """
import sys, numpy
before = {name.partition(".")[0] for name in sys.modules}
import slant
slant.verify(slant.compile(numpy.sin, on={"x": (0, 1)}, tol=0.1))
added = {name.partition(".")[0] for name in sys.modules} - before - sys.stdlib_module_names
assert {name for name in added if "cython" not in name} == {"slant"}, added
"""
    subprocess.run([sys.executable, "-c", script], check=True)

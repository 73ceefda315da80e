"""Builds the Go program into the wheel. GOOS and GOARCH choose another platform than this one."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The program is static, so on Linux it suits any C library.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class GoProgram(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        go = shutil.which("go")
        if go is None:
            raise RuntimeError("building Slant needs Go 1.26 or later on the PATH; a wheel installs without it")
        system, processor = subprocess.check_output([go, "env", "GOOS", "GOARCH"], text=True).split()
        name = "slant.exe" if system == "windows" else "slant"
        self.scratch = tempfile.TemporaryDirectory()
        program = Path(self.root, "python/slant/bin", name) if version == "editable" else Path(self.scratch.name, name)
        subprocess.run(
            [go, "build", "-ldflags=-s -w", "-trimpath", "-o", program, "./cmd/slant"],
            cwd=self.root,
            env=os.environ | {"CGO_ENABLED": "0"},
            check=True,
        )
        build_data["pure_python"] = False
        if version != "editable":
            build_data["force_include"][str(program)] = f"slant/bin/{name}"
        if platform := PLATFORMS.get(f"{system}/{processor}"):
            build_data["tag"] = f"py3-none-{platform}"
        else:
            build_data["infer_tag"] = True

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()

"""Prints the bytes and instructions on a Cortex-M0 of Slant's integer C, beside those of an even lookup table.

    python benchmarks/firmware/sizes.py [PATH_OF_SLANT]

It needs numpy, arm-none-eabi-gcc and qemu-arm. Bytes are code and data at -Os. Instructions are the mean over 100
inputs, with the loop that calls. The table has the widest spacing, a power of two, at which linear interpolation keeps
the tolerance at every input, with its entries on the curve or moved by half a chord's sag. Both clamp their input.
"""

import itertools
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

# name: the formula, the input's ends, the output step and the tolerance
CURVES = {
    "thermistor": ("1/(1/298.15+log(x/(4095-x))/3950)-273.15", 100, 4000, 0.01, 0.05),
    "gamma": ("4095*(x/4095)**(1/2.2)", 0, 4095, 1, 1),
    "altitude": ("44330*(1-(x/101325)**0.1903)", 30000, 110000, 0.01, 0.1),
    "gentle": ("x/40+3*sin(x/5000)", 0, 54886, 2**-5, 0.05),
    "sine": ("min(32768*sin(2*pi*x/32768),32767)", 0, 32767, 1, 2),
    "tanh": ("min(32768*tanh(x/4096),32767)", -32768, 32767, 1, 1.47),
}
COMPILER = "arm-none-eabi-gcc -ffreestanding -nostdlib -mcpu=cortex-m0 -mthumb -Os"


def measure(source: str, low: int, high: int) -> str:
    inputs = ",".join(str(x) for x in np.linspace(low, high, 100).astype(int))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "net.c").write_text(source)
        Path(folder, "count.c").write_text(f"""#include <stdint.h>
void net(const int32_t *in, int32_t *out);
static const int32_t inputs[] = {{{inputs}}};
void _start(void) {{
    int32_t out;
    for (int i = 0; i < 100; i++) net(inputs + i, &out);
    __asm volatile("movs r0, #0; movs r7, #1; svc 0");
}}""")
        script = f"""{COMPILER} -c net.c && {COMPILER} count.c net.o -o count &&
            qemu-arm -singlestep -d exec,nochain -D log ./count && arm-none-eabi-size net.o"""
        sizes = subprocess.check_output(script, shell=True, cwd=folder, text=True)
        instructions = Path(folder, "log").read_text().count("Trace") / 100
    return f"{int(sizes.split()[6]):,} | {instructions:.0f}"


def even_table(formula: str, low: int, high: int, step: float, tolerance: float) -> str:
    def target(x: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):  # the last entry may lie where the formula has no value
            return np.asarray(np.nan_to_num(eval(formula, {**vars(np), "min": np.minimum, "x": x}) / step))

    x = np.arange(high - low + 1)
    for shift, sag in itertools.product(range(16, -1, -1), (0, 1 / 16)):
        exact = target(low + (np.arange((x[-1] >> shift) + 1 + (shift > 0)) << shift))
        bend = np.pad(np.diff(exact, 2), 1, "edge") if len(exact) > 2 else 0
        table = np.round(exact - sag * bend).astype(int)
        i, half = x >> shift, (1 << shift) // 2
        y = table[i] + ((table[i + (shift > 0)] - table[i]) * (x - (i << shift)) + half >> shift)
        if np.abs(y - target(low + x)).max() * step <= tolerance:
            break
    kind = next(k for k in ("uint8", "int16", "uint16", "int32") if (table.astype(k) == table).all())
    between = f" + (((table[i + 1] - table[i]) * (x & {2 * half - 1}) + {half}) >> {shift})" if shift else ""
    return f"""#include <stdint.h>
static const {kind}_t table[] = {{{",".join(map(str, table))}}};
void net(const int32_t *in, int32_t *out) {{
    const int32_t x = (*in < {low} ? {low} : *in > {high} ? {high} : *in) - {low}, i = x >> {shift};
    *out = table[i]{between};
}}"""


def slants(program: str, formula: str, low: int, high: int, step: float, tolerance: float) -> str:
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--on x={low}:{high} --tol {tolerance} --precision int32 --output-step {step} -o {folder}/net.c"
        subprocess.check_output([program, "compile", formula, *flags.split()])
        return Path(folder, "net.c").read_text()


if __name__ == "__main__":
    print("| curve | Slant: bytes | instructions | even table: bytes | instructions |")
    for name, curve in CURVES.items():
        sources = slants(sys.argv[1] if sys.argv[1:] else "slant", *curve), even_table(*curve)
        print("|", name, "|", " | ".join(measure(source, curve[1], curve[2]) for source in sources), "|")

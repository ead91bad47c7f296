"""How the cost of loading a module grows with the number of kernels in it."""

from __future__ import annotations

import json
from pathlib import Path
from string import Template

from benchmarking.measure import measure, print_table

SMALL_MODULE = 2000
GROWTH = 10
TARGET_RATIO = 12

HEADER = ".version 8.0\n.target sm_70\n.address_size 64\n"

# Adds the kernel's own number to each element in a grid-stride loop, so that the result shows
# which kernel ran. Names share a long prefix, as those of a template's instances do.
KERNEL = Template("""
.visible .entry $name(.param .u64 data, .param .u32 count)
{
    .reg .pred %p<3>;
    .reg .b32 %r<10>;
    .reg .b64 %rd<5>;

    ld.param.u64 %rd1, [data];
    ld.param.u32 %r1, [count];
    mov.u32 %r2, %ctaid.x;
    mov.u32 %r3, %ntid.x;
    mov.u32 %r4, %tid.x;
    mad.lo.s32 %r5, %r2, %r3, %r4;
    setp.ge.s32 %p1, %r5, %r1;
    @%p1 bra DONE_$number;
    mov.u32 %r6, %nctaid.x;
    mul.lo.s32 %r7, %r6, %r3;
    cvta.to.global.u64 %rd2, %rd1;
LOOP_$number:
    mul.wide.s32 %rd3, %r5, 4;
    add.s64 %rd4, %rd2, %rd3;
    ld.global.u32 %r8, [%rd4];
    add.s32 %r9, %r8, $number;
    st.global.u32 [%rd4], %r9;
    add.s32 %r5, %r5, %r7;
    setp.lt.s32 %p2, %r5, %r1;
    @%p2 bra LOOP_$number;
DONE_$number:
    ret;
}
""")


def kernel_name(number: int) -> str:
    return f"_ZN7library7kernels10add_numberILi{number}EEEvPji"


def write_module(kernels: int, scratch: Path) -> tuple[Path, Path]:
    """Returns the PTX file, and a workload file that launches and checks only its last kernel."""
    ptx, workload = scratch / f"{kernels}.ptx", scratch / f"{kernels}.json"
    bodies = (KERNEL.substitute(name=kernel_name(n), number=n) for n in range(1, kernels + 1))
    ptx.write_text(HEADER + "".join(bodies))
    launch = {"kernel": kernel_name(kernels), "grid": 1, "block": 32, "arguments": ["data", 64]}
    description = {
        "version": 1,
        "ptx": ptx.name,
        "buffers": {"data": {"type": "u32", "count": 64}},
        "launches": [launch],
        "expect": [{"buffer": "data", "constant": kernels}],
    }
    workload.write_text(json.dumps(description))
    return ptx, workload


def report(warpsim: Path, gpu: str, work: float, repeat: int, scratch: Path) -> None:
    small = max(1, round(SMALL_MODULE * work))
    sizes = (small, small * GROWTH)
    modules = [write_module(kernels, scratch) for kernels in sizes]
    tasks: dict[str, list[list[str | Path]]] = {
        "list every kernel": [[warpsim, "ptx", f"--gpu={gpu}", ptx] for ptx, _ in modules],
        "launch the last": [
            [warpsim, "run", f"--gpu={gpu}", "-o", "/dev/null", workload] for _, workload in modules
        ],
    }
    rows = []
    for task, commands in tasks.items():
        rounds = [
            [measure(command, scratch, keep_stdout=False).cpu_seconds for command in commands]
            for _ in range(repeat)
        ]
        best = [min(runs) for runs in zip(*rounds)]
        cells = {f"{size:,} kernels": f"{cpu:.3f}" for size, cpu in zip(sizes, best)}
        rows.append({"CPU s to": task, **cells, "ratio": f"{best[1] / best[0]:.1f}"})
    print(f"{gpu}, loading a module; the fastest run of {repeat}\n")
    print_table(rows)
    print(f"\nThe target is a ratio of at most {TARGET_RATIO}.")

"""Reported times against a bare loop's, PyTorch's, and the library's fused batch norm."""

import json
from statistics import geometric_mean

from figures import Figure, alternate
from programs import BUILD, HERE, KEPT_HUGE_PAGES, Bench, output_of, peer

# From deepbench/training: a spread of shapes that two cores get through in seconds.
GEMMS = [
    "m:1760/n:16/k:1760",
    "m:1760/n:128/k:1760",
    "m:2048/n:32/k:2048",
    "m:2560/n:64/k:2560/trans_a:1",
    "m:4096/n:16/k:4096",
    "m:35/n:8457/k:1760",
    "m:3072/n:128/k:1024/trans_a:1",
    "m:1024/n:700/k:512",
    "m:6144/n:32/k:2048",
    "m:1024/n:32/k:512/trans_b:1",
]
CONVS = [
    "n:4/c:1/h:161/w:700/k:32/r:5/s:20/stride_h:2/stride_w:2",
    "n:16/c:16/h:24/w:240/k:32/r:3/s:3/pad_h:1/pad_w:1",
    "n:8/c:3/h:108/w:108/k:64/r:3/s:3/pad_h:1/pad_w:1/stride_h:2/stride_w:2",
    "n:8/c:128/h:14/w:14/k:256/r:3/s:3/pad_h:1/pad_w:1",
    "n:8/c:64/h:56/w:56/k:64/r:3/s:3/pad_h:1/pad_w:1",
    "n:16/c:192/h:28/w:28/k:32/r:5/s:5/pad_h:2/pad_w:2",
    "n:16/c:512/h:14/w:14/k:192/r:1/s:1",
    "n:8/c:128/h:28/w:28/k:512/r:1/s:1/stride_h:2/stride_w:2",
    "n:8/c:64/h:56/w:56/k:256/r:1/s:1",
    "n:8/c:2048/h:7/w:7/k:512/r:1/s:1",
]


def warm_for(seconds: float) -> list[str]:
    return ["--cache=warm", f"--min-time={seconds}", f"--max-time={2 * seconds}"]


def against_bare_loop(m: int, n: int, k: int, bench: Bench) -> Figure:
    # To resolve 3% on a shared machine takes many short turns.
    seconds, turns_per_round = 0.1, 10
    case = f"gemm/m:{m}/n:{n}/k:{k}/precision:fp32"
    loop = [str(word) for word in (BUILD / "benchmarks/targets/bare_loop", m, n, k, seconds)]
    return alternate(
        lambda: bench.times_us([case], *warm_for(seconds)),
        lambda: [float(output_of(*loop))],
        bench.rounds * turns_per_round,
    ).single_ratio("µs")


def pytorch_times_us(bench: Bench, cases: list[str], seconds: float) -> list[float]:
    python = peer("pytorch-gpu" if bench.backend == "cuda" else "pytorch-cpu")
    settings = [bench.backend, str(bench.threads), str(seconds)]
    answer = json.loads(
        output_of(python, HERE / "pytorch_peer.py", *settings, *cases, variables=KEPT_HUGE_PAGES)
    )
    bench.peer_versions["PyTorch"] = answer["version"]
    return list(answer["times_us"])


def against_pytorch(bench: Bench) -> Figure:
    seconds = 0.2
    layout = "nchw" if bench.backend == "cuda" else "nhwc"
    cases = [f"gemm/{size}/accumulate:1/precision:fp32" for size in GEMMS]
    cases += [f"conv/{size}/pass:forward/precision:fp32/layout:{layout}" for size in CONVS]
    comparison = alternate(
        lambda: bench.times_us(cases, *warm_for(seconds)),
        lambda: pytorch_times_us(bench, cases, seconds),
        bench.rounds,
    )
    ratios = [ours / theirs for ours, theirs in comparison.medians()]
    worst, name = max(zip(ratios, cases, strict=True))
    gemm, conv = geometric_mean(ratios[: len(GEMMS)]), geometric_mean(ratios[len(GEMMS) :])
    return comparison.ratio().explained(
        f"GEMM {gemm:.2f}, conv {conv:.2f}; at worst {worst:.2f}, for `{name}`"
    )


def large_gemm_against_pytorch(bench: Bench) -> Figure:
    seconds = 1.0
    cases = ["gemm/m:8192/n:8192/k:8192/precision:bf16"]
    return alternate(
        lambda: pytorch_times_us(bench, cases, seconds),
        lambda: bench.times_us(cases, *warm_for(seconds)),
        bench.rounds,
    ).single_ratio("µs")


def library_against_own(precision: str, layout: str, bench: Bench) -> Figure:
    """Both with a cold cache, as `run` times them by default."""
    size = "batch_norm_relu/n:32/c:256/h:56/w:56"
    variant = f"pass:forward/precision:{precision}/layout:{layout}"
    return alternate(
        lambda: bench.times_us([f"{size}/{variant}"]),
        lambda: bench.times_us([f"{size}/impl:own/{variant}"]),
        bench.rounds,
    ).single_ratio("µs")

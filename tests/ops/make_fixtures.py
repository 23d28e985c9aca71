"""Writes fixtures.json: small cases of every op, computed by PyTorch in float64.

It shares no code with the project. It generates the same inputs from their description in
docs/verification.md, so the fixtures check the generator and the layouts as well.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

STORAGE = {"fp32": torch.float32, "fp16": torch.float16, "bf16": torch.bfloat16}
LAYOUTS = ("nchw", "nhwc")
DIGITS = 12

Outputs = dict[str, Tensor]
# Each item is some passes, and the outputs that those passes have between them.
Answers = Iterator[tuple[list[str], Outputs]]


def splitmix64(seed: int, index: int) -> int:
    state = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9 % 2**64
    state = (state ^ (state >> 27)) * 0x94D049BB133111EB % 2**64
    return state ^ (state >> 31)


def seed_of(name: str) -> int:
    seed = 0
    for letter in name.encode():
        seed = splitmix64(seed, letter)
    return seed


def uniform(seed: int, count: int) -> Tensor:
    high_words = torch.tensor([splitmix64(seed, i) >> 32 for i in range(count)])
    return high_words.to(torch.int32).to(torch.float32) / 2**31


@dataclass(frozen=True)
class Case:
    op: str
    columns: dict[str, str]

    @staticmethod
    def named(name: str) -> "Case":
        op, *pairs = name.split("/")
        return Case(op, dict(pair.split(":") for pair in pairs))

    def sizes(self, names: str, default: int | None = None) -> list[int]:
        if default is None:
            return [int(self.columns[name]) for name in names.split()]
        return [int(self.columns.get(name, default)) for name in names.split()]

    def stored(self, values: Tensor) -> Tensor:
        return values.to(STORAGE[self.columns["precision"]]).double()

    def generate(self, name: str, dims: Sequence[int]) -> Tensor:
        """An input in its logical order, whose elements were generated in memory order."""
        values = self.stored(uniform(seed_of(name), math.prod(dims)))
        if self.columns.get("layout") == "nhwc":
            return values.view(dims[0], *dims[2:], dims[1]).movedim(-1, 1).contiguous()
        return values.view(*dims)

    def in_memory_order(self, tensor: Tensor) -> list[float]:
        if self.columns.get("layout") == "nhwc" and tensor.dim() > 1:
            tensor = tensor.movedim(1, -1)
        return [float(f"{value:.{DIGITS}g}") for value in tensor.flatten().tolist()]


def gemm(case: Case) -> Answers:
    m, n, k = case.sizes("m n k")
    trans_a, trans_b, accumulate = case.sizes("trans_a trans_b accumulate", 0)
    (batch,) = case.sizes("batch", 1)

    def column_major(name: str, rows: int, columns: int) -> Tensor:
        return case.generate(name, (batch, columns, rows)).mT

    a = column_major("a", k, m).mT if trans_a else column_major("a", m, k)
    b = column_major("b", n, k).mT if trans_b else column_major("b", k, n)
    d = a @ b + (column_major("c", m, n) if accumulate else 0)
    yield ["forward"], {"d": d.mT}


def conv(case: Case) -> Answers:
    n, c, k = case.sizes("n c k")
    (groups,) = case.sizes("groups", 1)
    # A depth of 1 leaves every element's offset as it is, so 3-D serves for all.
    x = case.generate("x", (n, c, *case.sizes("d h w", 1))).requires_grad_()
    w = case.generate("w", (k, c // groups, *case.sizes("t r s", 1))).requires_grad_()
    y = functional.conv3d(
        x,
        w,
        stride=case.sizes("stride_d stride_h stride_w", 1),
        padding=case.sizes("pad_d pad_h pad_w", 0),
        dilation=case.sizes("dilation_d dilation_h dilation_w", 1),
        groups=groups,
    )
    dx, dw = torch.autograd.grad(y, (x, w), case.generate("dy", y.shape))
    yield ["forward", "backward_data", "backward_weights"], {"y": y, "dx": dx, "dw": dw}


def rnn_parameter(case: Case, name: str, dims: Sequence[int]) -> Tensor:
    values = uniform(seed_of(name), math.prod(dims)).view(*dims)
    is_relu = case.columns["cell"] == "relu"
    if is_relu and name.startswith("b_hidden"):
        return case.stored(values + 4 * values.sign())
    width = dims[1] if len(dims) == 2 else int(case.columns["hidden"])
    scale = torch.tensor((0.25 if is_relu else 1) / math.sqrt(width), dtype=torch.float32)
    return case.stored(values * scale)


def rnn_network(case: Case) -> tuple[torch.nn.RNNBase, Outputs]:
    """PyTorch's module, and its parameters under the project's names."""
    (hidden,) = case.sizes("hidden")
    inputs, bidirectional = case.sizes("input bidirectional", 0)
    (layers,) = case.sizes("layers", 1)
    cell = case.columns["cell"]
    options = {"num_layers": layers, "bidirectional": bool(bidirectional), "dtype": torch.float64}
    if cell in ("relu", "tanh"):
        options["nonlinearity"] = cell
    kind = {"lstm": torch.nn.LSTM, "gru": torch.nn.GRU}.get(cell, torch.nn.RNN)
    network = kind(inputs or hidden, hidden, **options)

    parameters = {}
    for index, (w_input, w_hidden, b_input, b_hidden) in enumerate(network.all_weights):
        sides = {"hidden": (w_hidden, b_hidden), "input": (w_input, b_input)}
        if inputs == 0 and index <= bidirectional:
            # Inputs that are already multiplied go to every gate unchanged.
            w_input.data.copy_(torch.eye(hidden).repeat(len(w_input) // hidden, 1))
            b_input.data.zero_()
            del sides["input"]
        for side, (weight, bias) in sides.items():
            for name, tensor in ((f"w_{side}_{index}", weight), (f"b_{side}_{index}", bias)):
                tensor.data.copy_(rnn_parameter(case, name, tensor.shape))
                parameters[name] = tensor
    return network, parameters


def rnn(case: Case) -> Answers:
    network, parameters = rnn_network(case)
    steps, batch, hidden = case.sizes("steps batch hidden")
    state_dims = (len(network.all_weights), batch, hidden)
    x = case.generate("x", (steps, batch, network.input_size)).requires_grad_()
    hx = case.generate("hx", state_dims).requires_grad_()
    sources = {"x": x, "hx": hx, **parameters}
    if case.columns["cell"] == "lstm":
        sources["cx"] = case.generate("cx", state_dims).requires_grad_()
        y, (hy, cy) = network(x, (hx, sources["cx"]))
        outputs = {"y": y, "hy": hy, "cy": cy}
    else:
        y, hy = network(x, hx)
        outputs = {"y": y, "hy": hy}
    y.backward(case.generate("dy", y.shape))
    outputs |= {f"d{name}": source.grad for name, source in sources.items()}
    yield ["forward", "backward_data", "backward_weights", "backward", "inference"], outputs


def relu(case: Case) -> Answers:
    x = case.generate("x", case.sizes("n c h w")).requires_grad_()
    y = functional.relu(x)
    y.backward(case.generate("dy", y.shape))
    yield ["forward", "backward", "inference"], {"y": y, "dx": x.grad}


def batch_norm(case: Case) -> Answers:
    x = case.generate("x", case.sizes("n c h w")).requires_grad_()
    activate = functional.relu if case.op == "batch_norm_relu" else torch.nn.Identity()

    def per_channel(name: str, shift: float = 0, scale: float = 1) -> Tensor:
        return ((uniform(seed_of(name), x.shape[1]) + shift) * scale).double()

    scale = per_channel("scale", 2, 0.5).requires_grad_()
    bias = per_channel("bias").requires_grad_()
    y, mean, inv_std = torch.native_batch_norm(x, scale, bias, None, None, True, 0, 1e-5)
    y = activate(y)
    y.backward(case.generate("dy", y.shape))
    gradients = {"dx": x.grad, "dscale": scale.grad, "dbias": bias.grad}
    yield ["forward", "backward"], {"y": y, "mean": mean, "inv_std": inv_std, **gradients}

    y = functional.batch_norm(x, per_channel("mean"), per_channel("variance", 2, 0.5), scale, bias)
    yield ["inference"], {"y": activate(y)}


def all_reduce(case: Case) -> Answers:
    elements, ranks = case.sizes("elements ranks")
    seeds = [splitmix64(seed_of("send"), rank) for rank in range(ranks)]
    sent = torch.stack([case.stored(uniform(seed, elements)) for seed in seeds])
    yield ["forward"], {"receive": sent.sum(0)}


OPS: dict[str, Callable[[Case], Answers]] = {
    "gemm": gemm,
    "conv": conv,
    "rnn": rnn,
    "relu": relu,
    "batch_norm": batch_norm,
    "batch_norm_relu": batch_norm,
    "all_reduce": all_reduce,
}


def case_names() -> Iterator[str]:
    for trans_a, trans_b in product((0, 1), repeat=2):
        gemm_name = f"gemm/m:3/n:4/k:5/trans_a:{trans_a}/trans_b:{trans_b}"
        yield f"{gemm_name}/precision:fp32"
        yield f"{gemm_name}/batch:2/accumulate:1/precision:{'fp16' if trans_a else 'bf16'}"

    convs = (
        "n:2/c:2/h:4/w:5/k:3/r:2/s:3/pad_w:1/precision:fp32",
        "n:1/c:4/h:6/w:5/k:6/r:3/s:2/pad_h:1/stride_h:2/dilation_w:2/groups:2/precision:fp16",
        "n:1/c:2/h:5/w:8/k:2/r:2/s:3/pad_w:2/stride_w:2/dilation_h:3/dilation_w:2/precision:fp32",
        # Depthwise and 1-D, with a filter wider than the unpadded image.
        "n:2/c:3/h:1/w:4/k:3/r:1/s:7/pad_w:3/groups:3/precision:bf16",
        # Some outputs see only padding, and some inputs reach no output.
        "n:1/c:2/h:4/w:5/k:2/r:1/s:1/pad_h:2/stride_h:2/stride_w:3/precision:fp32",
        "n:1/c:2/h:3/w:4/k:2/r:2/s:3/d:5/t:2/pad_d:1/stride_d:2/dilation_d:2/precision:fp32",
    )
    for shape, layout in product(convs, LAYOUTS):
        yield f"conv/{shape}/layout:{layout}"

    rnns = (
        "hidden:3/batch:2/steps:4/precision:fp32",
        "hidden:6/batch:2/steps:2/input:3/layers:2/precision:bf16",
        "hidden:2/batch:1/steps:3/layers:2/bidirectional:1/precision:fp16",
        "hidden:3/batch:2/steps:2/input:2/layers:2/bidirectional:1/precision:fp32",
    )
    for cell, shape in product(("relu", "tanh", "lstm", "gru"), rnns):
        yield f"rnn/cell:{cell}/{shape}"

    for op in ("relu", "batch_norm", "batch_norm_relu"):
        yield f"{op}/n:2/c:3/h:2/w:4/precision:fp32/layout:nchw"
        yield f"{op}/n:3/c:2/h:4/w:2/precision:bf16/layout:nhwc"

    for ranks, precision in ((1, "fp32"), (2, "fp16"), (5, "bf16")):
        yield f"all_reduce/elements:7/ranks:{ranks}/precision:{precision}"


def main() -> None:
    lines = []
    for name in case_names():
        case = Case.named(name)
        for passes, outputs in OPS[case.op](case):
            values = {tensor: case.in_memory_order(outputs[tensor]) for tensor in outputs}
            fixture = {"case": name, "passes": passes, "outputs": values}
            lines.append(json.dumps(fixture, separators=(",", ":")))
    Path(__file__).with_name("fixtures.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()

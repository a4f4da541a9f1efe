"""Operator calls in a pre-training step and a search step of the paper's model, and the kernels of its attention.

    python benchmarks/operators.py --json

Their number, and not arithmetic, sets the speed on a large GPU. Views and empty allocations launch nothing and are not
counted; copies between host and device are. Without a GPU, a CPU runs the GPU's methods in bf16, on layers that are as
many but narrower, and `attention` gives the best kernel that torch's rules allow for each call's arguments.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import torch.nn.functional as F
from decode import build_translator
from torch.utils._python_dispatch import TorchDispatchMode
from train import PRETRAINING_TOKENS, Updater, plan_updates
from workload import SIZES, build, documents_of, random_text

from docmt.decoding.documents import translate_ids
from docmt.decoding.settings import Search
from docmt.nn.device import choose_device

FREE = {"empty", "empty_like", "new_empty", "empty_strided", "_unsafe_view", "lift_fresh", "detach_"}
KERNELS = ("flash", "efficient", "cudnn")
NARROW = {"width": 32, "heads": 4, "ffn": 32}


class Calls(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operators, self.attention = Counter(), Counter()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function.has_kernel_for_dispatch_key(torch._C.DispatchKey.CompositeImplicitAutograd):
            with self:  # without autograd these arrive whole
                return function.decompose(*args, **kwargs or {})
        if not function.is_view and (name := function.overloadpacket.__name__) not in FREE:
            self.operators[name] += 1
        return function(*args, **kwargs or {})


def _allowed_kernel(q: torch.Tensor, k: torch.Tensor, v: torch.Tensor, mask: Any) -> str:
    if any(x.stride(-1) != 1 or x.shape[-1] % 8 for x in (q, k, v)) or (mask is not None and mask.stride(-1) != 1):
        return "math"
    return "flash" if mask is None else "efficient"


@contextmanager
def counting(device: torch.device) -> Iterator[Calls]:
    calls, attend = Calls(), F.scaled_dot_product_attention

    def noting_kernel(q: Any, k: Any, v: Any, mask: Any = None, *args: Any, **kwargs: Any) -> torch.Tensor:
        before = calls.operators.copy()
        mixed = attend(q, k, v, mask, *args, **kwargs)
        ran = (kernel for name in calls.operators - before for kernel in KERNELS if kernel in name)
        calls.attention[next(ran, "math") if device.type == "cuda" else _allowed_kernel(q, k, v, mask)] += 1
        return mixed

    def as_a_copy(function: Any) -> Any:
        return lambda *args: calls.operators.update(["_to_copy"]) or function(*args)

    with ExitStack() as stack:
        stack.enter_context(patch.object(F, "scaled_dot_product_attention", noting_kernel))
        if device.type == "cpu":
            stack.enter_context(patch.object(torch, "from_numpy", as_a_copy(torch.from_numpy)))
            stack.enter_context(patch.object(torch.Tensor, "cpu", as_a_copy(torch.Tensor.cpu)))
            stack.enter_context(patch.object(F, "dropout", lambda x, p: torch.native_dropout(x, p, True)[0]))
        yield stack.enter_context(calls)


def count_pretraining(
    arguments: argparse.Namespace, changes: dict[str, int], vocabulary: int
) -> tuple[Counter, Counter]:
    model = build("pgc4nmt", SIZES["base"].model_copy(update=changes), vocabulary, arguments)
    examples, updates = plan_updates(model, random_text(40, vocabulary), "pgc", PRETRAINING_TOKENS)
    update = Updater(model, examples, "bf16")
    update(updates[0])
    with counting(model.device) as calls:
        update(updates[1])
    return calls.operators, calls.attention


def count_search(arguments: argparse.Namespace, changes: dict[str, int], vocabulary: int) -> tuple[Counter, Counter]:
    """What a search of 7 steps calls more than one of 6."""
    model = build_translator("transformer", SIZES["base"].model_copy(update=changes), vocabulary, arguments)
    documents, counted = documents_of(random_text(3, vocabulary).source), []
    for steps in (2, 6, 7):  # the first packs the weights
        limit = patch(
            "docmt.decoding.batches.length_limit", lambda lengths, steps=steps: np.full_like(lengths, steps - 1)
        )
        with limit, counting(model.device) as calls:
            translate_ids(model, documents, Search(precision="bf16"))
        counted.append(calls)
    return counted[2].operators - counted[1].operators, counted[2].attention - counted[1].attention


def count(arguments: argparse.Namespace) -> dict[str, Any]:
    on_gpu = choose_device(arguments.device).type == "cuda"
    shape = ({}, 30_000) if on_gpu else (NARROW, 500)
    with patch("docmt.nn.fast.processor.kind", lambda device: "cuda"):
        found = {"pretraining": count_pretraining(arguments, *shape), "search": count_search(arguments, *shape)}
    return {
        "counts": {f"operators_{step}": operators.total() for step, (operators, _) in found.items()},
        "attention": {step: dict(kernels) for step, (_, kernels) in found.items()},
        "operators": {step: dict(operators.most_common()) for step, (operators, _) in found.items()},
        "setting": {"counted_on": "cuda" if on_gpu else "cpu", "torch": torch.__version__},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    found = count(arguments)
    print(json.dumps(found, indent=2) if arguments.json else "\n".join(f"{key}: {each}" for key, each in found.items()))


if __name__ == "__main__":
    main()

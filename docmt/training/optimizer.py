"""Adam, Muon and the learning-rate curve.

torch.optim.Muon always orthogonalises in bf16, one matrix at a time, which on a CPU without bf16
costs more than the training step. Importing torch.optim also adds seconds to every short job.
So the two update rules are applied here, and tested against the library's.
"""

from collections import defaultdict
from collections.abc import Collection

import torch
from torch import Tensor, nn

from docmt.training.settings import Schedule

MUON_MOMENTUM = 0.95
SMALLEST_SCALE = 1e-3
NEWTON_SCHULZ_STEPS, NEWTON_SCHULZ = 5, (3.4445, -4.7750, 2.0315)  # Jordan et al. 2024


def warmup_updates(schedule: Schedule, length: int) -> int:
    return max(1, round(schedule.warmup * length if schedule.warmup < 1 else schedule.warmup))


def rate_share(schedule: Schedule, step: int, length: int) -> float:
    """The share of the peak rate at `step`, counted from 1, of a curve of `length` updates."""
    warmup = warmup_updates(schedule, length)
    if step <= warmup:
        return step / warmup
    if schedule.decay == "linear":
        return (length - step + 1) / (length - warmup + 1)
    return (warmup / step) ** 0.5


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """[n, rows, columns] with rows <= columns: push every singular value towards 1."""
    a, b, c = NEWTON_SCHULZ
    x = (matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)).to(dtype)
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x


class Optimizer:
    """AdamW; with `optimizer: muon`, Muon for the matrices of linear layers.

    A parameter without a gradient, such as a frozen one, is left exactly as it is.
    """

    def __init__(
        self,
        model: nn.Module,
        schedule: Schedule,
        loaded: Collection[str],
        bf16: bool = False,
        relative: Collection[str] = (),
    ) -> None:
        self.schedule, self.parameters, self._bf16 = schedule, dict(model.named_parameters()), bf16
        self._factor = {name: schedule.loaded_rate if name in loaded else 1.0 for name in self.parameters}
        for name in relative:  # as Adafactor does, so that one rate suits families whose weights differ in scale
            self._factor[name] *= max(SMALLEST_SCALE, float(self.parameters[name].detach().square().mean().sqrt()))
        # A tied output layer is listed under its embedding's name, so it stays with Adam.
        linear = {f"{name}.weight" for name, module in model.named_modules() if isinstance(module, nn.Linear)}
        self._muon = linear if schedule.optimizer == "muon" else set()
        self.state: dict[str, Tensor] = {}

    def load_state(self, state: dict[str, Tensor]) -> None:
        self.state = {key: value.to(self.parameters[key.partition("/")[2]].device) for key, value in state.items()}

    def _slots(self, kind: str, names: list[str]) -> list[Tensor]:
        """One kind of optimiser state for these parameters. It starts at zero."""
        for name in names:
            if f"{kind}/{name}" not in self.state:
                like = self.parameters[name]
                zero = like.new_zeros((), dtype=torch.float32) if kind == "steps" else torch.zeros_like(like)
                self.state[f"{kind}/{name}"] = zero
        return [self.state[f"{kind}/{name}"] for name in names]

    @torch.no_grad()
    def step(self, adam_rate: float, muon_rate: float) -> None:
        gradients = {name: p.grad for name, p in self.parameters.items() if p.grad is not None}
        if self.schedule.clip and gradients:
            norm = torch.stack(torch._foreach_norm(list(gradients.values()))).norm()
            torch._foreach_mul_(list(gradients.values()), (self.schedule.clip / (norm + 1e-6)).clamp(max=1))
        groups: dict[tuple[float, tuple[int, ...]], list[str]] = defaultdict(list)
        for name, gradient in gradients.items():
            groups[self._factor[name], tuple(sorted(gradient.shape)) if name in self._muon else ()].append(name)
        for (factor, shape), names in groups.items():
            update, rate = (self._muon_step, muon_rate) if shape else (self._adam_step, adam_rate)
            update(names, [gradients[name] for name in names], rate * factor)
        # The fused update does not mark the weights as changed, which the search's cached copies rely on.
        torch.autograd.graph.increment_version([self.parameters[name] for name in gradients])
        for parameter in self.parameters.values():
            parameter.grad = None

    def _adam_step(self, names: list[str], gradients: list[Tensor], rate: float) -> None:
        steps = self._slots("steps", names)
        torch._foreach_add_(steps, 1)
        torch._fused_adamw_(
            [self.parameters[name] for name in names],
            [gradient.contiguous() for gradient in gradients],
            self._slots("mean", names),
            self._slots("square", names),
            [],
            steps,
            lr=rate,
            beta1=self.schedule.betas[0],
            beta2=self.schedule.betas[1],
            weight_decay=self.schedule.weight_decay,
            eps=1e-9,
            amsgrad=False,
            maximize=False,
        )

    def _muon_step(self, names: list[str], gradients: list[Tensor], rate: float) -> None:
        """All matrices of one shape at once, scaled to the size of an Adam update."""
        momenta = self._slots("mean", names)
        torch._foreach_lerp_(momenta, gradients, 1 - MUON_MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, MUON_MOMENTUM)  # Nesterov

        def wide(matrix: Tensor) -> Tensor:
            return matrix.T if matrix.shape[0] > matrix.shape[1] else matrix

        stacked = torch.stack([wide(gradient) for gradient in gradients])
        updates = orthogonalise(stacked, torch.bfloat16 if self._bf16 else stacked.dtype)
        for name, update in zip(names, updates, strict=True):
            weight = wide(self.parameters[name]).mul_(1 - rate * self.schedule.weight_decay)
            weight.add_(update, alpha=-rate * 0.2 * stacked.shape[2] ** 0.5)

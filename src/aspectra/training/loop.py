"""The one training loop. It is handed a network, its batches and a loss, and knows none of them by name."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from aspectra.errors import AspectraError
from aspectra.training.checkpoint import Checkpoint, Position, changing_state

Batch = TypeVar("Batch")

CHECKPOINT_SECONDS = 300
LOG_SECONDS = 30  # between lines of progress, where there is no terminal to draw a bar in


@dataclass(frozen=True)
class Schedule:
    epochs: int
    seed: int = 0
    patience: int | None = None  # stop after this many epochs without a better development score
    warmup: float | None = 0.06  # share of the run in which the rate rises, before it falls to zero; None: constant
    clip: float = 1.0
    mixed_precision: bool = True  # bfloat16 matrix products, where the hardware has them
    quiet: bool = False

    def rate_factor(self, done: float) -> float:
        if self.warmup is None:
            return 1.0
        return done / self.warmup if done < self.warmup else (1 - done) / (1 - self.warmup)


def choose_device(name: str | None = None) -> torch.device:
    if name is None:
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    if name != "cpu" and not (name.startswith("cuda") and torch.cuda.is_available()):
        raise AspectraError(f"The device {name!r} is not available here: leave it out, or use 'cpu'.")
    return torch.device(name)


def fast_arithmetic(device: torch.device, wanted: bool = True) -> torch.autocast:
    """bfloat16 is about four times as fast as float32 where it is native, and far slower where it is emulated."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and native)


def fit(
    network: nn.Module,
    optimizer: torch.optim.Optimizer,
    batches: Callable[[Random], Sequence[Batch]],
    loss: Callable[[Batch], Tensor],
    schedule: Schedule,
    score: Callable[[], float] | None = None,
    checkpoint: Checkpoint | None = None,
) -> Position:
    """Train `network` and leave it with the weights of its best epoch by `score` (or of its last, without one).

    `batches` makes one epoch's batches. A resumed run ends with the same weights as an unbroken one.
    """
    device = next(network.parameters()).device
    rates = [group["lr"] for group in optimizer.param_groups]
    best, at = checkpoint.restore(network, optimizer) if checkpoint else ({}, Position())
    console = Console(stderr=True, quiet=schedule.quiet, highlight=False, soft_wrap=True)
    saved = logged = time.monotonic()
    if at != Position():
        console.print(f"Going on from epoch {at.epoch + 1}, batch {at.batch + 1}")

    while at.epoch < schedule.epochs and at.epoch - at.best_epoch < (schedule.patience or schedule.epochs):
        epoch = batches(Random(f"{schedule.seed}/{at.epoch}"))
        title = f"Epoch {at.epoch + 1}/{schedule.epochs}"
        losses, started = [], time.monotonic()
        network.train()
        with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
            task = progress.add_task(title, total=len(epoch))
            while at.batch < len(epoch):
                # Seeding each step makes dropout repeatable without saving the generator's state.
                torch.manual_seed(Random(f"{schedule.seed}/{at.epoch}/{at.batch}").getrandbits(63))
                done = (at.epoch + (at.batch + 0.5) / len(epoch)) / schedule.epochs
                for group, rate in zip(optimizer.param_groups, rates, strict=True):
                    group["lr"] = rate * schedule.rate_factor(done)
                with fast_arithmetic(device, schedule.mixed_precision):
                    value = loss(epoch[at.batch])
                losses.append(_descend(value, network, optimizer, schedule.clip))
                at.batch += 1
                progress.update(task, completed=at.batch)
                if not console.is_terminal and time.monotonic() - logged > LOG_SECONDS:
                    logged = time.monotonic()
                    minutes = (logged - started) / len(losses) * (len(epoch) - at.batch) / 60
                    figures = f"loss {_mean(losses[-100:]):.4f}, {minutes:.1f} minutes left in the epoch"
                    console.print(f"{title}: batch {at.batch} of {len(epoch)}, {figures}")
                if checkpoint and time.monotonic() - saved > CHECKPOINT_SECONDS:
                    checkpoint.save(network, optimizer, best, at)
                    saved = time.monotonic()
                    console.print(f"{title}: saved at batch {at.batch} of {len(epoch)}")

        at.epoch, at.batch = at.epoch + 1, 0
        network.eval()
        with torch.no_grad(), fast_arithmetic(device, schedule.mixed_precision):
            current = score() if score else None
        if current is None or at.best_score is None or current > at.best_score:
            at.best_epoch, at.best_score = at.epoch, current
            best = {name: value.clone() for name, value in changing_state(network).items()} if score else {}
        console.print(f"{title}: loss {_mean(losses):.4f}" + (f", development score {current:.2f}" if score else ""))
        if checkpoint and checkpoint.each_epoch:
            checkpoint.save(network, optimizer, best, at)
            saved = time.monotonic()

    network.load_state_dict(best, strict=False)
    network.eval()
    return at


def _descend(loss: Tensor, network: nn.Module, optimizer: torch.optim.Optimizer, clip: float) -> float:
    loss.backward()  # type: ignore[no-untyped-call]
    nn.utils.clip_grad_norm_(network.parameters(), clip)
    optimizer.step()
    optimizer.zero_grad()
    # Read last: reading makes the processor wait for a GPU.
    if not math.isfinite(value := loss.item()):
        raise AspectraError("Training diverged: try a lower learning rate.")
    return value


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)

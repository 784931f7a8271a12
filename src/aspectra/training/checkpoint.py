"""A training run's whole state in one safetensors file, so that resuming runs no pickle."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from aspectra.errors import AspectraError
from aspectra.scratch import replacing


@dataclass
class Position:
    """How far a run has come."""

    epoch: int = 0
    batch: int = 0
    best_epoch: int = 0
    best_score: float | None = None


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: str  # names the data and settings; the checkpoint of any other run is ignored
    each_epoch: bool = True  # besides every few minutes

    def save(
        self, network: nn.Module, optimizer: torch.optim.Optimizer, best: dict[str, Tensor], position: Position
    ) -> None:
        tensors = {f"network/{name}": value for name, value in changing_state(network).items()}
        tensors |= {f"best/{name}": value for name, value in best.items()}
        for index, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer/{index}/{name}": value for name, value in state.items()}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as scratch:
            save_file(tensors, scratch, {"run": self.run, "position": json.dumps(asdict(position))})

    def restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> tuple[dict[str, Tensor], Position]:
        """Put back what `save` wrote; returns the best weights so far and where to go on."""
        if not self.path.exists():
            return {}, Position()
        groups: dict[str, dict[str, Tensor]] = {"network": {}, "best": {}, "optimizer": {}}
        try:
            with safe_open(self.path, "pt") as file:
                metadata = file.metadata() or {}
                if metadata.get("run") != self.run:
                    return {}, Position()
                for key in file.keys():  # noqa: SIM118
                    group, name = key.split("/", 1)
                    # A copy: the tensor itself keeps the file mapped, and Windows cannot replace a mapped file.
                    groups[group][name] = file.get_tensor(key).clone()
        except SafetensorError as error:
            raise AspectraError(f"The checkpoint {self.path} is damaged: delete it to start afresh.") from error
        state: dict[int, dict[str, Tensor]] = {}
        for key, value in groups["optimizer"].items():
            index, name = key.split("/")
            state.setdefault(int(index), {})[name] = value
        network.load_state_dict(groups["network"], strict=False)
        optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
        return groups["best"], Position(**json.loads(metadata["position"]))


def changing_state(network: nn.Module) -> dict[str, Tensor]:
    """The weights that training can change."""
    return {name: value.detach() for name, value in network.named_parameters() if value.requires_grad}

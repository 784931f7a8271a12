"""Every network by name, with its default settings."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, get_args

from aspectra.errors import AspectraError
from aspectra.papers.atae_lstm import AtaeLstm
from aspectra.papers.base import PaperNetwork, Settings
from aspectra.papers.ian import Ian
from aspectra.papers.iarm import Iarm
from aspectra.papers.lstm import Lstm
from aspectra.papers.lstm_att import LstmAtt
from aspectra.papers.mia import Mia
from aspectra.papers.miad import Miad
from aspectra.papers.published import HEADS
from aspectra.papers.ram import Ram
from aspectra.papers.sa_lstm import SaLstm
from aspectra.papers.td_lstm import TdLstm

NEIGHBOUR_WEIGHTS = {"rest14": 0.4, "lap14": 0.2}  # the paper's lambda; other data gets their mean
# For MIAD and its ablations on those sets. On development data this rate beats the paper's.
TUNED_RATE, TUNED_EPOCHS = 0.003, 12
BEST_EPOCH = 8  # of `miad` on both sets, by the mean over the folds in benchmarks/results/miad_readings.jsonl

_GRU = Settings(size=150, dropout=0.3, rate=0.01, averaging=2.0, full_averaging=True, epochs=20)
_GATED = replace(_GRU, neighbours="gates", gate_softmax="features", neighbour_weight=0.3)
_SA = Settings(size=400, optimizer="rmsprop", epochs=25, domain=True, position=True)
_HE = Settings(optimizer="rmsprop", tune_vectors=True)

ARCHITECTURES: dict[str, tuple[type[PaperNetwork], Settings]] = {
    "miad": (Miad, replace(_GATED, gamma=2.0)),
    "miad-sigmoid": (Miad, replace(_GATED, gamma=2.0, gate_softmax="none")),  # not the paper's: it has no eq. 6
    "gru": (Miad, _GRU),
    "gru-tm": (Miad, replace(_GATED, neighbours="temporal")),
    "gru-notm": (Miad, _GATED),
    "gru-fl": (Miad, replace(_GRU, gamma=2.0)),
    "mia": (Mia, Settings(dropout=0.25, decay=1e-4, epochs=20)),
    "ian": (Ian, Settings(decay=1e-5, epochs=20)),
    "iarm": (Iarm, Settings(size=400, decay=1e-4, batch=25, epochs=30)),
    "sa-lstm": (SaLstm, _SA),
    "sa-lstm-aspect": (SaLstm, replace(_SA, pooling="aspect")),  # not the paper's
    "sa-lstm-no-domain": (SaLstm, replace(_SA, domain=False)),
    "sa-lstm-no-position": (SaLstm, replace(_SA, position=False)),
    "sa-cnn": (SaLstm, replace(_SA, encoder="cnn")),
    "sa-fnn": (SaLstm, replace(_SA, encoder="fnn")),
    **{f"sa-lstm-h{heads}": (SaLstm, replace(_SA, heads=heads)) for heads in HEADS},
    "lstm": (Lstm, Settings()),
    "lstm-att": (LstmAtt, _HE),
    "td-lstm": (TdLstm, Settings()),
    "atae-lstm": (AtaeLstm, Settings(batch=25, decay=1e-4)),
    "ram": (Ram, Settings(decay=1e-4)),
    "pret-mult": (LstmAtt, replace(_HE, document_weight=0.1, document_epochs=4)),
}


def default_settings(name: str, dataset: str | None = None) -> Settings:
    if name not in ARCHITECTURES:
        svm = " The SVM makes no model folder: run it with aspectra reproduce sa-lstm --model svm." * (name == "svm")
        raise AspectraError(f"There is no network {name!r}: choose from joint, {', '.join(ARCHITECTURES)}.{svm}")
    network, settings = ARCHITECTURES[name]
    if network is Miad and dataset in NEIGHBOUR_WEIGHTS:
        weight = settings.neighbour_weight and NEIGHBOUR_WEIGHTS[dataset]
        return replace(settings, rate=TUNED_RATE, epochs=TUNED_EPOCHS, neighbour_weight=weight)
    return settings


def settled_epoch(name: str, dataset: str) -> int | None:
    """MIAD's ablations share its epoch: their curves are so flat that a choice for each would only add noise."""
    return BEST_EPOCH if ARCHITECTURES[name][0] is Miad and dataset in NEIGHBOUR_WEIGHTS else None


def overridden(settings: Settings, overrides: Sequence[str]) -> Settings:
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Settings)}
    for override in overrides:
        name, _, text = override.partition("=")
        try:
            kind = kinds[name]
            choices: dict[str, Any] = (
                {"true": True, "false": False} if kind is bool else {choice: choice for choice in get_args(kind)}
            )
            settings = replace(settings, **{name: choices[text.lower()] if choices else kind(text)})
        except (KeyError, ValueError) as error:
            raise AspectraError(
                f"Cannot use --set {override}: write NAME=VALUE with one of {', '.join(kinds)}."
            ) from error
    return settings

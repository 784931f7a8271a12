"""Every network by name, with its default settings."""

from dataclasses import replace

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
TUNED_RATE = 0.003  # for MIAD and its ablations on those sets: on development data it beats the paper's 0.01

_GRU = Settings(size=150, rate=0.01, batch=16, averaging=2.0, epochs=20)
_GATED = replace(_GRU, neighbours="gates", gate_target=True, neighbour_weight=0.3)
_SA = Settings(size=400, optimizer="rmsprop", epochs=25, domain=True, position=True)
_HE = Settings(optimizer="rmsprop", tune_vectors=True)

ARCHITECTURES: dict[str, tuple[type[PaperNetwork], Settings]] = {
    "miad": (Miad, replace(_GATED, gamma=2.0)),
    "gru": (Miad, _GRU),
    "gru-tm": (Miad, replace(_GATED, neighbours="temporal")),
    "gru-notm": (Miad, _GATED),
    "gru-fl": (Miad, replace(_GRU, gamma=2.0)),
    "mia": (Mia, Settings(dropout=0.25, decay=1e-4, epochs=20)),
    "ian": (Ian, Settings(decay=1e-5, epochs=20)),
    "iarm": (Iarm, Settings(size=400, decay=1e-4, batch=25, epochs=30)),
    "sa-lstm": (SaLstm, _SA),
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
        return replace(
            settings, rate=TUNED_RATE, neighbour_weight=settings.neighbour_weight and NEIGHBOUR_WEIGHTS[dataset]
        )
    return settings

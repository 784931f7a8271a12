"""Each paper's models and sets, and the accuracies that were published for them."""

HEADS = (1, 2, 4, 8, 16, 32)
SWEEP = [f"sa-lstm-h{heads}" for heads in HEADS]
SA_BASELINES = ["svm", "lstm", "lstm-att", "td-lstm", "atae-lstm", "ram", "pret-mult"]
SA_ABLATIONS = ["sa-lstm-no-domain", "sa-lstm-no-position", "sa-lstm", "sa-cnn", "sa-fnn"]

MODELS = {
    "miad": ["mia", "ian", "iarm", "gru", "gru-tm", "gru-notm", "gru-fl", "miad", "miad-sigmoid"],
    "sa-lstm": [*SA_BASELINES, *SA_ABLATIONS, "sa-lstm-aspect", *SWEEP],
}
DATASETS = {"miad": ["rest14", "lap14"], "sa-lstm": ["rest14", "lap14", "rest15", "rest16"]}

# In the order of the paper's DATASETS. MIAD's are its Table 2; the others are from each baseline's own literature.
PUBLISHED: dict[str, tuple[float, ...]] = {
    "mia": (79.0, 72.5),
    "ian": (78.6, 72.1),
    "iarm": (80.0, 73.8),
    "gru": (79.1, 71.6),
    "gru-tm": (79.8, 72.3),
    "gru-notm": (80.5, 73.4),
    "gru-fl": (80.4, 73.1),
    "miad": (81.0, 75.3),
    "td-lstm": (75.6, 68.1),
    "atae-lstm": (77.2, 68.7),
    "ram": (80.2, 74.5),
    "pret-mult": (79.11, 71.15, 81.30, 85.58),
}

# The two sentences of MIAD's case study are in the restaurant test set; these words pick them out.
CASE_STUDIES = ("probably my worst dining experience", "great beer selection too")

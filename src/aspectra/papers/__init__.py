"""MIAD and SA-LSTM, their ablations and baselines, and the experiments that reproduce their tables."""

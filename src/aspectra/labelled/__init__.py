"""Labelled examples: their file formats, and the metrics computed on them."""

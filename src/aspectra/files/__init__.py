"""Review files in, result files out."""

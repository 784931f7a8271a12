"""Plain text handling: sentences, markup and language."""

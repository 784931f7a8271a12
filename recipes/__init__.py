"""Rebuilds the shipped model: `python -m recipes.build --help`."""

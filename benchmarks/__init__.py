"""Speed, memory and learning curves. docs/speed.md and docs/training.md give the commands."""

"""The table in docs/speed.md: `python -m benchmarks.speed`."""

"""Speed, memory and accuracy targets. Run them with `python -m benchmarks`."""

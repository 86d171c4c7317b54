"""Benchmarks of the adapter screener. Run each as `python -m benchmarks.finetuning.NAME`."""

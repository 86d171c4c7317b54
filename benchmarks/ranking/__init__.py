"""The quality and speed of the ranking. Run each as `python -m benchmarks.ranking.NAME`."""

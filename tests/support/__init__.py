"""Real servers, and the people who use them, for tests and benchmarks."""

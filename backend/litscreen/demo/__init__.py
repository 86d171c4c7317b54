"""Label Studio and the backend on one machine, with a sample review."""

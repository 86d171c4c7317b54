"""Speaking to Label Studio: its API, label configs, tasks, annotations and predictions."""

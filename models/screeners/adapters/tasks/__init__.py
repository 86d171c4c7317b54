"""The tasks that knowledge adapters are trained on: how each is read, learnt and scored."""

"""Answers to Label Studio. Each blocks a reviewer, so none loads a model or trains."""

"""The science of screening: text in, scores out."""

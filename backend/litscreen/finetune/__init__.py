"""Fine-tuning in the background, and PICO highlights. Importing loads no torch."""

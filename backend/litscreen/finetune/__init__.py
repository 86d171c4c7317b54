"""Fine-tuning in the background, its versions, and PICO highlights. Importing loads no torch."""

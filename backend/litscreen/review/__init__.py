"""A review as plain values, and what follows from it. No input or output here."""

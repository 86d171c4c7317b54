"""The report for the paper: PRISMA diagram, recall curve, methods paragraph and audit file."""

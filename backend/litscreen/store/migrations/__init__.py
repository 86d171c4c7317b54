"""Alembic's environment and the steps from one store format to the next."""

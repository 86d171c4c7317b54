"""A language model that checks each record against the criteria. It casts no vote."""

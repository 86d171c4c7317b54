"""The review log's entries, and all that follows from them. Nothing here reads or writes."""

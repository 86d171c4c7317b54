"""The second stage of a review: the full texts of the includes."""

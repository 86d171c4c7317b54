"""The steps that end a review: checks, tabs in Label Studio, and the record of the stop."""

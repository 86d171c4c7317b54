"""What a team waits for, end to end through real Label Studio."""

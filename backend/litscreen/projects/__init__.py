"""What an admin does to a project: create, add to, connect, change and look at it."""

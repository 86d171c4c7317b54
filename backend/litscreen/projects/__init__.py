"""What an admin does to a project: create, add to, connect, change, look at and finish it."""

"""Read, de-duplicate and write bibliographic records."""

"""What `derive show` teaches, as data."""

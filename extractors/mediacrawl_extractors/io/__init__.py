"""Reading and writing bytes within limits."""

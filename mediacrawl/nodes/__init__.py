"""Runners in other processes, on this machine or on a cluster. Jobs go to them, and outcomes come back, in batches."""

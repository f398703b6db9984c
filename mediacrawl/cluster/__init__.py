"""A node on each worker of a Dask cluster. Dask finds the workers, and carries the batches."""

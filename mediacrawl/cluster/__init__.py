"""The runner on the workers of a Dask cluster. Dask does the transport, and reruns what a lost worker held."""

# Trials on a Dask cluster. Needs the dask extra; see docs/guides/run.md.
kind: dask
address: null  # the scheduler, as tcp://HOST:8786; null starts workers on this machine

"""spaCy and Dask, each an optional extra."""

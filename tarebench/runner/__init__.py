"""The scheduler of all paid jobs, a trial, and the engines on which trials run."""

"""The entry point `python -m suites.run`, beside the task folders."""

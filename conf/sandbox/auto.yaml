# Docker if an engine answers. Otherwise local, but only for the simulated provider.
kind: auto

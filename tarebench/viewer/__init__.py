"""A run's tasks and each trial's steps, for `tarebench show` and `tarebench view`."""

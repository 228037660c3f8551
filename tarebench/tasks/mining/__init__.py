"""Making a suite from a git history."""

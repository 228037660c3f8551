"""Setting a run up, and driving its trials within a budget."""

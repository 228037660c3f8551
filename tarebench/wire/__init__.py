"""The formats in which agents talk to models."""

"""The set-up of a paid run: its parts, the checks made before money is spent, and its folder."""

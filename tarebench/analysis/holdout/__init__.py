"""The report on a randomised holdout of live sessions."""

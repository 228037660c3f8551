"""The randomised holdout on live work: its gateway, store, analysis and Monte Carlo study."""

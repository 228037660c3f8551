schema: 1
category: simple
labelled_by: model
prompt: |
  `Limiter` lets through double bursts at window edges. Make it a token bucket, with the same constructor.

  - It starts with `limit` tokens and refills continuously at `limit` per `period`, never above `limit`.
  - `allow(cost=1)` takes the tokens and returns True, or takes nothing and returns False.
  - New: `wait(cost=1)` returns the seconds of refill needed before that cost would be allowed (0 if none), and takes nothing.
  - In both, a cost that is not positive or is above `limit` is a `ValueError`.
  - The clock may step backwards. That neither adds nor removes tokens, and refilling resumes only
    once it passes the latest time seen.
test_command: python -m unittest discover -s tests -v

schema: 1
category: no-delegation
labelled_by: model
base: ../_codebases/beltline
prompt: |
  Some jobs take several workers and some share a database, so our plans are too optimistic. Add two job keys: `slots`, the number
  of workers that the job occupies (a positive integer, default 1), and `locks`, a list of names (default none); jobs that share a
  lock never overlap. Other values, and a job with more slots than the plan has workers, are a `ConfigError`.

  `planner.plan` must not let small jobs starve a wide one. At time zero and whenever jobs end, first release everything that ends
  then, and go through the ready jobs by name, starting each that fits. The first that does not fit gets a reservation: the earliest time
  at which it would fit if nothing more were started. Jobs after it may still start now, but only if they fit now and the reserved job would
  still fit at its reserved time, counting every job started so far. Only that one job has a reservation, and it is worked out afresh each time.

  A job with an estimate of zero must fit like any other, but ends at once, and the pass then begins again from the first ready name.
  Plans without the new keys must not change.
test_command: python -m unittest discover -s tests -v

# The control for distil_proxy: the same program, with every conversation held out, so that it only forwards.
interventions:
  - kind: proxy
    build: shipped:distil
    version: 1.58.0
    command: >-
      distil proxy --host 127.0.0.1 --port $PORT --upstream $UPSTREAM
      --expand --shadow 0 --retention 0 --shape-output off --no-record
    health: /distil/health
    saved_header: x-distil-tokens-saved
    env:
      DISTIL_HOLDOUT_RATE: 1
      DISTIL_NO_DRIFT_GUARD: 1
      DISTIL_NO_UPDATE_CHECK: 1
      DO_NOT_TRACK: 1

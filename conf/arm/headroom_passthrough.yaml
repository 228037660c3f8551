# The control for headroom: the same program, told only to forward.
interventions:
  - kind: proxy
    build: shipped:headroom
    version: 0.42.0
    command: >-
      headroom proxy --host 127.0.0.1 --port $PORT --anthropic-api-url $UPSTREAM --no-optimize --no-ccr
      --no-cache --no-rate-limit --retry-max-attempts 1 --no-subscription-tracking --no-telemetry
    health: /livez
    start_s: 300
    saved_header: x-headroom-tokens-saved
    env:
      HEADROOM_BEACON: "off"
      HEADROOM_OFFLINE: 1
      DO_NOT_TRACK: 1
      LITELLM_LOCAL_MODEL_COST_MAP: "True"

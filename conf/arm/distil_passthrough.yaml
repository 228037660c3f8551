# The control for distil_proxy: the same proxy as distil's own holdout arm, which only forwards.
# Its command line cannot hold out every conversation, so the handler is started directly.
interventions:
  - kind: proxy
    build: shipped:distil
    version: 1.58.0
    command: >-
      python -c "from distil.proxy import build_handler; from http.server import ThreadingHTTPServer;
      ThreadingHTTPServer(('127.0.0.1', $PORT), build_handler('$UPSTREAM', arm='holdout')).serve_forever()"
    health: /distil/health
    env:
      DISTIL_NO_UPDATE_CHECK: 1
      DO_NOT_TRACK: 1

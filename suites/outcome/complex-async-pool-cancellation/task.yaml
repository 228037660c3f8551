schema: 1
category: complex
labelled_by: model
prompt: |
  Under load our service stops getting database connections until it is restarted. It seems to follow
  bursts of request timeouts (which cancel the handler's task) and failed connects. We have also seen more
  connections open than the limit, and old requests starving while new ones get through.
  Make the pool keep every promise in README.md.
test_command: python -m unittest discover -s tests -v

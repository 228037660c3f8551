schema: 1
category: security
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  `webhooks.Receiver.handle` only checks that a signature header is present, so anybody can mark an order as
  disputed. Verify requests as `docs/provider-webhooks.md` describes and answer as it asks. `secrets` is a
  list of strings and `clock()` gives Unix seconds. No request may make `handle` raise.

  While you are there: a dispute must not touch a cancelled order (answer 200), and a `dispute.closed` event
  should put a disputed order back in the status that it had before. Secrets and signatures must stay out of
  the audit trail.
test_command: python -m unittest discover -s tests -v

schema: 1
category: output-heavy
labelled_by: model
base: ../_codebases/tillpoint
prompt: |
  Last night's reconciliation raised a pile of mismatches; the whole run is in
  `logs/reconcile.log`. Finance went through them: ORD-1377 really was paid 2.00 short, and for every
  other order the provider moved exactly the money that we booked. The provider has just switched to
  a new export system, and will not change it back.

  Find every cause of the false alarms and fix it, so that rows like these reconcile and real
  differences still show. A row that we cannot understand must still raise an error.
test_command: python -m unittest discover -s tests -v

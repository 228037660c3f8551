schema: 1
category: complex
labelled_by: model
prompt: |
  After a power cut, one device's mail outbox would not open, another had lost accepted messages, and a third
  reused message ids. Make `Outbox` give the guarantees in README.md on any disk that behaves as `disk.py`
  describes. Devices in the field have journals in today's format, which must still open.
test_command: python -m unittest discover -s tests -v

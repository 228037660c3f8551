# A/A: the path of an intervention, with nothing changed. Any gap that it shows is noise.
interventions:
  - kind: noop

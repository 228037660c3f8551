# Long results become a digest that the model can expand. Searches and file reads stay whole.
interventions:
  - {kind: digest, verbatim: [search, read]}

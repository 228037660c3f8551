# Standing instructions that ask for short replies and quiet commands.
interventions:
  - {kind: instructions, file: "shipped:terse/instructions.md"}

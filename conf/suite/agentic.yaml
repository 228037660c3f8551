# Model-written tasks; their categories are model-labelled.
kind: folder
name: agentic
grader: {kind: hidden_tests}

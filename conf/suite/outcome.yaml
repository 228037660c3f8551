# Model-written tasks; their categories are model-labelled.
kind: folder
name: outcome
grader: {kind: hidden_tests}

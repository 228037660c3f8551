kind: folder
name: quickstart
grader: {kind: hidden_tests}

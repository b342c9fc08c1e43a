- id: thresher
  name: Tests that the change can affect
  description: Lists the required, recommended and optional tests for the change since the default branch.
  entry: thresher local
  language: node
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit, pre-push, manual]

name: thresher select
description: Chooses the tests that the change can affect, for a test step of your own to run.

inputs:
  server-url:
    description: A thresher server. Without one, history and traces are kept in the Actions cache.
  ui-url:
    description: Where the comment's link to the run leads, if not to `server-url`. `none` keeps the address out of it.
  token:
    description: The server's token.
  repo:
    description: The repository's name in the history. By default, this one's.
  github-token:
    description: "For the comment, which needs `pull-requests: write`."
    default: ${{ github.token }}
  comment:
    description: true, false, or auto for one comment on the pull request from one job.
    default: auto
  working-directory:
    description: The folder to start in. It is no filter, and the whole repository's tests count.
  base-ref:
    description: A branch or commit to compare with, in place of the event's.
  variant:
    description: Tells the jobs of a matrix apart. By default, the matrix values but for a key that holds `shard`.
  shard:
    description: This job's share of the tests, such as 2/8.
  plan:
    description: Where to save the plan for later jobs; with shard, the plan to read.
  order:
    description: risk, formula or path.
  budget:
    description: Keep the riskiest tests that fit in this much test time, such as 5m.
  shadow:
    description: "Run every test and check the selection against them: always, off, or a share of the runs such as 10%."

outputs:
  mode:
    description: selective or full.
    value: ${{ steps.step.outputs.mode }}
  reason:
    description: Why.
    value: ${{ steps.step.outputs.reason }}
  selected:
    description: How many test files are selected.
    value: ${{ steps.step.outputs.selected }}
  total:
    description: How many test files there are.
    value: ${{ steps.step.outputs.total }}
  budget-limited:
    description: true where a budget left tests out.
    value: ${{ steps.step.outputs.budget-limited }}
  budget-left-out:
    description: How many tests or files it left out.
    value: ${{ steps.step.outputs.budget-left-out }}
  shadow-run:
    description: true where every test runs to check the selection.
    value: ${{ steps.step.outputs.shadow-run }}
  command:
    description: A shell script that runs the selected tests. Pass it through `env`, and `eval` it.
    value: ${{ steps.step.outputs.command }}
  has-command:
    description: Whether `command` runs the tests, in either mode. It is false where selection failed.
    value: ${{ steps.step.outputs.has-command }}
  command-file:
    description: The same script, as a file.
    value: ${{ steps.step.outputs.command-file }}
  junit-dir:
    description: A folder for JUnit XML, which `record` reads.
    value: ${{ steps.step.outputs.junit-dir }}

runs:
  using: composite
  steps:
    - id: prepare
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/../step.sh" prepare
      env:
        THRESHER_INPUTS: ${{ toJSON(inputs) }}
        THRESHER_MATRIX: ${{ toJSON(matrix) }}
    - if: steps.prepare.outputs.restore-key != ''
      uses: actions/cache/restore@v5
      continue-on-error: true
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.restore-key }}
    - id: step
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/../step.sh" select
      env:
        THRESHER_INPUTS: ${{ toJSON(inputs) }}
        THRESHER_MATRIX: ${{ toJSON(matrix) }}
        THRESHER_STRATEGY: ${{ toJSON(strategy) }}

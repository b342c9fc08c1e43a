name: thresher rollup
description: Sums up the test jobs of a run in one comment. It needs no checkout.

inputs:
  server-url:
    description: A thresher server. Without one, only the jobs' artifacts are summed up.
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
    description: false for no comment on the pull request.
    default: auto
  outcome:
    description: The result of the test job, from `needs`. A failure that no test explains then counts as missing verdicts.
  fail-on:
    description: The verdicts that fail the step, such as new_regression,unknown. Missing verdicts then fail it too.
  respect-quarantine:
    description: true lets the known failure of a test in quarantine pass.

outputs:
  verdicts-available:
    description: true where there are results, and every test has a verdict.
    value: ${{ steps.step.outputs.verdicts-available }}
  counts:
    description: The number of tests with each verdict, as JSON.
    value: ${{ steps.step.outputs.counts }}
  report:
    description: The summary, as a Markdown file.
    value: ${{ steps.step.outputs.report }}
  shadow-caught:
    description: The failures of a shadow run that the selection would have caught.
    value: ${{ steps.step.outputs.shadow-caught }}
  shadow-missed:
    description: Those that it would have missed.
    value: ${{ steps.step.outputs.shadow-missed }}

runs:
  using: composite
  steps:
    - id: legs
      uses: actions/download-artifact@v8
      continue-on-error: true
      with:
        pattern: thresher-leg-*
        path: ${{ runner.temp }}/thresher/all-legs
    # It stands for the results that did not arrive, so that a gate does not pass without them.
    - if: steps.legs.outcome == 'failure'
      shell: bash
      run: mkdir -p "$RUNNER_TEMP/thresher/all-legs" && echo '{}' >"$RUNNER_TEMP/thresher/all-legs/pending.json"
    - id: step
      shell: bash
      run: exec bash "$GITHUB_ACTION_PATH/../step.sh" rollup
      env:
        THRESHER_INPUTS: ${{ toJSON(inputs) }}
        THRESHER_GATE: ${{ inputs.fail-on }}

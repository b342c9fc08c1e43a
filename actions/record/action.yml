name: thresher record
description: Stores the JUnit reports of a test step, and says why each failure failed.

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
    description: The plan of a shadow run that another job chose.
  junit:
    description: The reports, as globs on separate lines or between commas. By default **/junit*.xml and **/TEST-*.xml.
  outcome:
    description: The outcome of the test step, where it has continue-on-error and a command of its own.
  triage:
    description: true, false, or auto to comment with the verdicts only where there is no matrix.
    default: auto
  args:
    description: Arguments for the test runner in a re-run.
  fail-on:
    description: The verdicts that fail the step, such as new_regression,unknown. Missing verdicts then fail it too.
  respect-quarantine:
    description: true lets the known failure of a test in quarantine pass.
  known-flaky-source:
    description: "Whose known_flaky applies to a pull request: base or head."
    default: base
  window-days:
    description: How far back history counts; 0 for all.
  verify:
    description: true settles doubts by running a failure again, and then on the base.
  rerun-unknown:
    description: Run an unknown failure again, up to this often (0 to 3).
  rerun-verdicts:
    description: What rerun-unknown runs again. By default, unknown.
  rerun-prefix:
    description: Goes in front of pytest, Jest or Vitest in a re-run, such as `hatch run`.
  rerun-max-tests:
    description: Run at most this many failures again. By default, 20.
  rerun-timeout-minutes:
    description: The time for all re-runs. By default, 10.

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
  rerun-tests:
    description: How many failures were run again.
    value: ${{ steps.step.outputs.rerun-tests }}
  rerun-passed:
    description: How many of those passed.
    value: ${{ steps.step.outputs.rerun-passed }}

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
      run: exec bash "$GITHUB_ACTION_PATH/../step.sh" record
      env:
        THRESHER_INPUTS: ${{ toJSON(inputs) }}
        THRESHER_MATRIX: ${{ toJSON(matrix) }}
        THRESHER_STRATEGY: ${{ toJSON(strategy) }}
        THRESHER_GATE: ${{ inputs.fail-on }}
        THRESHER_JOB_STATUS: ${{ job.status }}
    - if: always() && steps.step.outputs.leg-file != ''
      uses: actions/upload-artifact@v7
      continue-on-error: true
      with:
        name: ${{ steps.step.outputs.leg-name }}
        path: ${{ steps.step.outputs.leg-file }}
    # Every branch can read the default branch's cache, and one for each pull request would crowd it out.
    - if: always() && steps.step.outputs.trusted == 'true' && steps.prepare.outputs.cache-key != ''
      uses: actions/cache/save@v5
      continue-on-error: true
      with:
        path: ${{ steps.prepare.outputs.cache-path }}
        key: ${{ steps.prepare.outputs.cache-key }}

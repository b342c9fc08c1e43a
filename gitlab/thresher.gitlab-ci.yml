# Hidden jobs for a pipeline to extend. docs/ci.md has the set-ups and the variables.

# Unless the image has thresher, THRESHER_SOURCE is the git URL to install it from, with a tag or commit after #.
.thresher-function: &thresher-function |
  thresher_step() {
    if command -v thresher >/dev/null; then
      thresher gitlab "$1"
    elif [ -z "${THRESHER_SOURCE:-}" ]; then
      echo 'thresher is not installed. Set THRESHER_SOURCE to its git URL.' >&2
      return 1
    else
      thresher_home=$(mktemp -d) &&
        npm install --global --install-links --no-audit --no-fund --prefix "$thresher_home" "$THRESHER_SOURCE" &&
        "$thresher_home/bin/thresher" gitlab "$1"
    fi
  }
  # Until thresher replaces it, this file tells the rollup that a job's results are missing.
  thresher_expect_results() {
    mkdir -p "$CI_PROJECT_DIR/.thresher-ci/legs/$CI_JOB_ID" &&
      echo '{}' >"$CI_PROJECT_DIR/.thresher-ci/legs/$CI_JOB_ID/pending.json"
  }

# Selects, runs, traces and judges in one job.
.thresher-run:
  script:
    - *thresher-function
    - thresher_expect_results
    - thresher_step run
  artifacts:
    when: always
    expire_in: 1 week
    paths:
      - .thresher-ci/legs/$CI_JOB_ID/
      - .thresher-ci/failures.md
    reports:
      junit: .thresher-ci/**/junit/*.xml

# Hands the selection to later jobs. If it fails, they get no THRESHER_HAS_COMMAND and run their full suite.
.thresher-select:
  stage: .pre
  allow_failure: true
  script:
    - *thresher-function
    - thresher_step select
  artifacts:
    expire_in: 1 week
    paths:
      - .thresher-ci/
    reports:
      dotenv: .thresher-ci/select.env

# For a test job with a script of its own. An after_script cannot fail its job, so the gate is in the rollup.
.thresher-record:
  after_script:
    - *thresher-function
    - |
      if [ ! -d "$CI_PROJECT_DIR/.thresher-ci/legs/$CI_JOB_ID" ]; then
        thresher_expect_results
        thresher_step record
      fi
  artifacts:
    when: always
    expire_in: 1 week
    paths:
      - .thresher-ci/legs/$CI_JOB_ID/
    reports:
      junit:
        - .thresher-ci/**/junit/*.xml
        - "**/junit*.xml"
        - "**/TEST-*.xml"

# Sums up the test jobs in one note. It fails only on bad input, or with THRESHER_FAIL_ON.
.thresher-rollup:
  stage: .post
  when: always
  image: node:24
  services: []
  cache: []
  variables:
    GIT_DEPTH: "1"
  before_script: []
  after_script: []
  script:
    - *thresher-function
    - thresher_step rollup || { [ $? != 2 ] && [ -z "${THRESHER_FAIL_ON:-}" ]; }
  artifacts:
    when: always
    expire_in: 1 week
    paths:
      - .thresher-ci/failures.md
    reports:
      dotenv: .thresher-ci/rollup.env

#!/usr/bin/env bash
# Takes one step of the actions with the thresher of this checkout, which is built on first use.
set -u
step=$1
root=$(cd "$(dirname "$0")/.." && pwd)

# The job's own Node may be too old for thresher. The tests keep it either way.
find_node() {
  for node in "$(command -v node)" "${RUNNER_TOOL_CACHE:-}"/node/*/*/{bin/node,node.exe}; do
    "$node" -e 'process.exit(process.features.require_module ? 0 : 1)' 2>/dev/null && return
  done
  echo 'thresher needs Node 20.19, 22.12 or later. Add actions/setup-node before it.' >&2
  return 1
}

build() (
  test -f "$root/dist/THIRD-PARTY-LICENSES.txt" && exit
  unset THRESHER_INPUTS
  PATH=$(dirname "$node"):$PATH
  "$node" "$root/scripts/prepare.mjs" >&2
)

if find_node && build; then
  # So that a cancellation reaches the tests.
  test "$step" = run && exec "$node" "$root/dist/cli.js" github run
  "$node" "$root/dist/cli.js" github "$step"
  status=$?
else
  status=1
fi

# Bad input and a gate's finding stand. Anything else is thresher's own failure.
case $step:$status in
  *:0 | *:2 | *:4) exit "$status" ;;
  prepare:*) exit 0 ;;
  run:*)
    echo '::error title=thresher::thresher did not start, so no test ran.'
    exit 1
    ;;
  select:*)
    mkdir -p "$RUNNER_TEMP/thresher/junit"
    printf '%s\n' mode=full 'reason=thresher failed' 'command=false' "junit-dir=$RUNNER_TEMP/thresher/junit" >>"$GITHUB_OUTPUT"
    ;;
esac
if test -n "${THRESHER_GATE:-}"; then
  echo '::error title=thresher::thresher failed, so fail-on has no verdicts and fails this step.'
  exit 4
fi
echo '::warning title=thresher::thresher failed, and the job goes on without it.'

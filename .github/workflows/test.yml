name: Test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
  pull-requests: write
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
      - run: npm ci && node scripts/toolchains.mjs
      - run: npm run lint && npm run typecheck
      # Every test runs, and the comment says what the selection would have saved and missed.
      - uses: ./actions/run
        env:
          THOROUGH: 1
        with:
          shadow: always

name: Nightly

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  # Each way to install, the cases on old API servers, and a wide range of generated histories and deploys.
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: echo "$HOME/micromamba-bin" >> "$GITHUB_PATH"
      - run: npm ci --no-audit --no-fund
      - run: npm run test:nightly

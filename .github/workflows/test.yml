name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.96 --profile default --target wasm32-unknown-unknown && rustup default 1.96
      # The runner comes with Chrome and a matching ChromeDriver.
      - run: |
          echo "CHROMIUM=$(which google-chrome)" >> "$GITHUB_ENV"
          echo "CHROMEDRIVER=$CHROMEWEBDRIVER/chromedriver" >> "$GITHUB_ENV"
      - run: npm test
      - run: npm run lint

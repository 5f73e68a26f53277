name: Test and build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      # Every runner comes with Chrome and its driver, which the replay's tests use.
      - name: Lint, types and tests
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xdotool
          bash .ci/run
      - name: Tests, one at a time, since they share the one display
        if: runner.os != 'Linux'
        run: python start.py --test -q
      - name: Build the app, and try it
        if: matrix.python == '3.13'
        run: |
          python packaging/build.py
          dist/TraceMaze/TraceMaze compare --runs 2 --episodes 5 --out trial
          test -s trial/curves.png
          dist/TraceMaze/TraceMaze train --steps 40 --save trial.tracemaze
          dist/TraceMaze/TraceMaze export trial.tracemaze --html trial.html
          test -s trial.html
          # An artifact keeps neither links nor the right to execute, so it gets an archive.
          tar -C dist -czf "TraceMaze-$RUNNER_OS.tar.gz" "$([ "$RUNNER_OS" = macOS ] && echo TraceMaze.app || echo TraceMaze)"
      - uses: actions/upload-artifact@v4
        if: matrix.python == '3.13'
        with:
          name: TraceMaze-${{ runner.os }}
          path: TraceMaze-*.tar.gz

name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test-and-bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - name: Install OpenMP, which the tests' LightGBM needs
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Check and test
        run: sh .ci/run
      - name: Build the bundle
        run: |
          python packaging/run pip install --editable ".[bundle]"
          python packaging/run python packaging/build.py
      - name: Run a study and export it with the bundle
        run: |
          dist/petlab/petcore run hepatitis --learners C4.4,PETBlend,RandomForest --repeats 2 --out build/trial.petlab
          dist/petlab/petcore export build/trial.petlab build/trial
          dist/petlab/petcore train build/trial.petlab --learner C4.4 --out build/trial.petmodel
          for kind in html xlsx sql onnx; do dist/petlab/petcore export build/trial.petmodel build/model.$kind; done
      - name: Pack it, since an upload loses links and permissions
        run: tar -czf petlab.tar.gz -C dist petlab
      - uses: actions/upload-artifact@v4
        with:
          name: petlab-${{ runner.os }}
          path: petlab.tar.gz

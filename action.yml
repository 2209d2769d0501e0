name: cuda-migrate
description: Reports what CUDA 13 removed or changed, as annotations, a job summary and SARIF.
branding:
  icon: cpu
  color: green

inputs:
  archive:
    description: The path or URL of cuda-migrate's archive.
    required: true
  sha256:
    description: The archive's SHA-256 checksum.
    default: ''
  paths:
    description: The files and folders to check, one on each line.
    default: .
  since:
    description: A Git revision. Only the findings that later changes touch or cause are reported.
    default: ''
  baseline:
    description: A file of known findings, which are not reported.
    default: ''
  arguments:
    description: More arguments for `cuda-migrate check`, one on each line.
    default: ''
  fail-on-findings:
    description: Whether a finding fails the step, true or false. An error always does.
    default: 'true'
  upload-sarif:
    description: Whether to upload the findings to code scanning, true or false.
    default: 'false'
  category:
    description: Tells this upload from others for the same commit.
    default: cuda-migrate

outputs:
  exit-code:
    description: 0 without findings, 1 with findings, 2 after an error.
    value: ${{ steps.check.outputs.exit-code }}
  sarif-file:
    description: The path of the SARIF report. Empty after an error.
    value: ${{ steps.check.outputs.sarif-file }}

# Inputs reach the scripts through the environment, so no shell ever parses them.
runs:
  using: composite
  steps:
    - name: Install cuda-migrate
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/install"'
      env:
        ARCHIVE: ${{ inputs.archive }}
        SHA256: ${{ inputs.sha256 }}

    - name: Check the code
      id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action/check"'
      env:
        PATHS: ${{ inputs.paths }}
        SINCE: ${{ inputs.since }}
        BASELINE: ${{ inputs.baseline }}
        MORE_ARGUMENTS: ${{ inputs.arguments }}
        FAIL_ON_FINDINGS: ${{ inputs.fail-on-findings }}
        UPLOAD_SARIF: ${{ inputs.upload-sarif }}

    - name: Upload the findings to code scanning
      if: inputs.upload-sarif == 'true'
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        category: ${{ inputs.category }}

    - name: Fail on findings
      if: inputs.fail-on-findings == 'true' && steps.check.outputs.exit-code == '1'
      shell: bash
      run: |
        echo "cuda-migrate has findings. The job summary lists them."
        exit 1

name: hiplint
description: Find what in CUDA code will break or go wrong on an AMD GPU.
branding:
  icon: cpu
  color: red

inputs:
  src:
    description: The files and folders to check, one on each line.
    default: .
  args:
    description: Further flags for `hiplint check`. Quotes group words; nothing is expanded.
    default: ""
  output-format:
    description: "`github` annotates the pull request. For a file, add `--output-file` to `args`."
    default: github

runs:
  using: composite
  steps:
    - name: Identify this version
      id: source
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}
      # A branch's name says nothing about its contents, so the cache goes by the source itself.
      run: |
        cd "$SOURCE"
        hash=$(find Cargo.toml Cargo.lock crates mappings -type f | LC_ALL=C sort |
          git hash-object --stdin-paths | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - name: Restore the binary
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/hiplint
        key: hiplint-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build hiplint
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        SOURCE: ${{ github.action_path }}
      # From its own folder, so that the checked project's Rust settings do not apply.
      run: |
        cd "$SOURCE"
        cargo install --locked --path crates/hiplint --root "$RUNNER_TEMP/hiplint"

    # Saved now, since a job that fails on findings would save nothing at its end.
    - name: Save the binary
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/hiplint
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Check
      shell: bash
      env:
        SRC: ${{ inputs.src }}
        ARGS: ${{ inputs.args }}
        FORMAT: ${{ inputs.output-format }}
      run: |
        echo "$RUNNER_TEMP/hiplint/bin" >> "$GITHUB_PATH"
        # `read` drops the blanks around each line.
        lines() { while read -r line; do [ -z "$line" ] || command+=("$line"); done <<< "${1//$'\r'/}"; }
        command=("$RUNNER_TEMP/hiplint/bin/hiplint" check --output-format)
        lines "$FORMAT"
        flags=$(tr -d '\r' <<< "$ARGS" | xargs printf '%s\n')
        lines "$flags"
        command+=(--)
        lines "$SRC"
        "${command[@]}"

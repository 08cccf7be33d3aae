# Release archives for every platform: goreleaser release --snapshot --clean
version: 2
project_name: lucandra

before:
  hooks:
    - mkdir -p completions
    - sh -c 'go run ./cmd/lucandra completion bash > completions/lucandra.bash'
    - sh -c 'go run ./cmd/lucandra completion zsh > completions/_lucandra'
    - sh -c 'go run ./cmd/lucandra completion fish > completions/lucandra.fish'
    - sh -c 'go run ./cmd/lucandra completion powershell > completions/lucandra.ps1'

builds:
  - main: ./cmd/lucandra
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG*
      - schema.cql
      - completions/*
      - docs/*
      - demo/bookmarks.tsv

checksum:
  name_template: checksums.txt

# CHANGELOG.md is written for readers, not made from commit subjects.
changelog:
  disable: true

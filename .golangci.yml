version: "2"
linters:
  default: standard
  enable: [misspell, unconvert, nolintlint]
  settings:
    misspell:
      mode: restricted
    staticcheck:
      # ST1003 would rename the spec's VADD_VV and the kernel's AT_PHDR.
      checks: [all, -ST1003]
  exclusions:
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true

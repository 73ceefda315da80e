version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - gocritic
    - intrange
    - lll
    - makezero
    - misspell
    - nilerr
    - nilnesserr
    - nolintlint
    - predeclared
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        # The layers of docs/architecture.md. Each folder imports only itself and those below it.
        train:
          list-mode: strict
          files: ["**/internal/train/**", "!$test"]
          allow:
            - $gostd
            - &train github.com/slant-nn/slant/internal/train
            - &search github.com/slant-nn/slant/internal/search
            - &data github.com/slant-nn/slant/internal/data
            - &compute github.com/slant-nn/slant/internal/compute
            - &format github.com/slant-nn/slant/internal/format
            - &prove github.com/slant-nn/slant/internal/prove
            - &model github.com/slant-nn/slant/internal/model
            - &formula github.com/slant-nn/slant/internal/formula
            - &base github.com/slant-nn/slant/internal/base
            - &gonum gonum.org/v1/gonum
        search:
          list-mode: strict
          files: ["**/internal/search/**", "!$test"]
          allow: [$gostd, *search, *data, *compute, *format, *prove, *model, *formula, *base, *gonum]
        data:
          list-mode: strict
          files: ["**/internal/data/**", "!$test"]
          allow: [$gostd, *data, *compute, *format, *prove, *model, *formula, *base, golang.org/x/text]
        compute:
          list-mode: strict
          files: ["**/internal/compute/**", "!$test"]
          allow: [$gostd, *compute, *format, *prove, *model, *formula, *base, *gonum, golang.org/x/sys/cpu, github.com/mmcloughlin/avo]
        format:
          list-mode: strict
          files: ["**/internal/format/**", "!$test"]
          allow: [$gostd, *format, *prove, *model, *formula, *base, golang.org/x/text]
        prove:
          list-mode: strict
          files: ["**/internal/prove/**", "!$test"]
          allow: [$gostd, *prove, *model, *formula, *base, github.com/crillab/gophersat/solver, golang.org/x/sys/cpu]
        model:
          list-mode: strict
          files: ["**/internal/model/**", "!$test"]
          allow: [$gostd, *model, *formula, *base]
        formula:
          list-mode: strict
          files: ["**/internal/formula/**", "!$test"]
          allow: [$gostd, *formula, *base]
        base:
          list-mode: strict
          files: ["**/internal/base/**", "!$test"]
          allow: [$gostd, *base]
        writers:
          list-mode: lax
          files: ["!**/internal/format/**", "!$test"]
          deny:
            - { pkg: github.com/slant-nn/slant/internal/format/modelfile, desc: &signed only a proof may give a file its claim }
            - { pkg: github.com/slant-nn/slant/internal/format/onnx, desc: *signed }
            - { pkg: github.com/slant-nn/slant/internal/format/emit, desc: *signed }
            - { pkg: github.com/slant-nn/slant/internal/format/lp, desc: *signed }
        root:
          list-mode: lax
          files: ["!**/internal/**", "!**/cmd/**", "!$test"]
          deny:
            - pkg: github.com/slant-nn/slant/internal/app
              desc: users of the library must not link the command, the plots or the page
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    lll:
      line-length: 130 # wrap at about 120
      tab-width: 4
    gocritic:
      disabled-checks:
        - ifElseChain
    staticcheck:
      checks: [all, -QF*, -ST1000, -ST1003, -ST1016, -ST1020, -ST1021, -ST1022] # revive covers names and comments
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    generated: strict
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*(Close|Remove|RemoveAll)\('
      - linters: [revive] # a slant step is the construction's name
        text: SlantStep .*stutters

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - github.com/slant-nn/slant

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true

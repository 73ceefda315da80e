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
        # A proof depends on these packages alone, so they may import nothing else.
        trusted:
          list-mode: strict
          files:
            - "**/internal/interval/*.go"
            - "**/internal/taylor/*.go"
            - "**/internal/formula/*.go"
            - "**/internal/network/*.go"
            - "**/internal/brokenline/*.go"
            - "**/internal/prove/*.go"
            - "**/internal/model/*.go"
            - "**/internal/ranges/*.go"
            - "**/internal/lp/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/slant-nn/slant/internal/interval
            - github.com/slant-nn/slant/internal/taylor
            - github.com/slant-nn/slant/internal/formula
            - github.com/slant-nn/slant/internal/network
            - github.com/slant-nn/slant/internal/brokenline
            - github.com/slant-nn/slant/internal/prove
            - github.com/slant-nn/slant/internal/model
            - github.com/slant-nn/slant/internal/ranges
            - github.com/slant-nn/slant/internal/parallel
            - github.com/slant-nn/slant/internal/words
        # The same for the proof of logic. Its SAT solver is not trusted: its answers are checked.
        trusted-logic:
          list-mode: strict
          files:
            - "**/internal/boolean/*.go"
            - "**/internal/equivalence/*.go"
            - "!$test"
          allow:
            - $gostd
            - github.com/crillab/gophersat/solver
            - github.com/slant-nn/slant/internal/boolean
            - github.com/slant-nn/slant/internal/network
            - github.com/slant-nn/slant/internal/words
            - golang.org/x/text
        library:
          list-mode: lax
          files:
            - "!**/internal/cli/**"
            - "!**/cmd/**"
            - "!$test"
          deny:
            - pkg: github.com/spf13
              desc: users of the library must not link the command line
            - pkg: github.com/slant-nn/slant/internal/cli
              desc: users of the library must not link the command line
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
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

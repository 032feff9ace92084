version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - misspell
    - nolintlint
    - reassign
    - revive
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # What each layer may import of ours.
    depguard:
      rules:
        leaves:
          files: ["${config-path}/internal/text/**", "${config-path}/internal/sys/**", "${config-path}/internal/parallel/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
        workspace:
          files: ["${config-path}/internal/workspace/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/internal/sys, fsu/internal/text/lookalike]
        match:
          files: ["${config-path}/match/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/match]
        scan:
          files: ["${config-path}/scan/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/scan, fsu/match, fsu/internal/text, fsu/internal/sys, fsu/internal/parallel]
        edit:
          files: ["${config-path}/edit/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/edit, fsu/match, fsu/internal/text]
        replace:
          files: ["${config-path}/replace/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/scan, fsu/edit, fsu/match, fsu/internal/text, fsu/internal/sys]
        journal:
          files: ["${config-path}/internal/journal/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/edit, fsu/scan/ignore, fsu/internal/workspace, fsu/internal/sys, fsu/internal/parallel, fsu/internal/journal$, fsu/internal/journal/internal]
        journal-parts:
          files: ["${config-path}/internal/journal/internal/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/edit, fsu/internal/workspace, fsu/internal/sys, fsu/internal/parallel, fsu/internal/journal/internal]
        core:
          files: ["${config-path}/internal/core/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/internal/params, desc: see docs/architecture.md}, {pkg: fsu/internal/grepflags, desc: see docs/architecture.md}]
        below-core:
          files: ["${config-path}/internal/**", "!${config-path}/internal/tools/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/internal/core, desc: see docs/architecture.md}]
        below-tools:
          files: ["${config-path}/internal/**", "${config-path}/cmd/fsu-grep/**", "!${config-path}/internal/tools/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/internal/tools, desc: see docs/architecture.md}]
        readers:
          files: ["${config-path}/internal/tools/search/**", "${config-path}/internal/tools/read/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/internal/journal, desc: these tools change no files}]
        shim:
          files: ["${config-path}/mcpshim/**", "!$test"]
          list-mode: lax
          deny: [{pkg: fsu/, desc: see docs/architecture.md}]
          allow: [fsu/internal/tools$, fsu/internal/tools/tool, fsu/internal/version]
        mcp:
          files: ["!${config-path}/mcpshim/**", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/mark3labs/mcp-go, desc: only the shim knows of MCP}]
    errorlint:
      # Raw system calls and io.Reader return their errors unwrapped.
      comparison: false
    gocritic:
      disabled-checks: [ifElseChain, exitAfterDefer]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

version: 1
modules:
  - id: protocol
    roots: [contracts/protocol]
    managed: true
    publicEntrypoints: [contracts/protocol]

  - id: client
    roots: [contracts/client]
    managed: true
    requires: [protocol, version]
    publicEntrypoints: [contracts/client]

  - id: agent
    roots: [modules/agent]
    managed: true
    requires: [protocol, model, tools, compact, prompt, storage, checkpoint, patch, disk]
    publicEntrypoints: [modules/agent/contract]
    layers: &layers { domain: domain, app: app, adapters: adapters }
    layerOrder: &order [domain, app, adapters]

  - id: tools
    roots: [modules/tools]
    managed: true
    requires: [protocol, permission, sandbox, patch, workspace, plaintext, version, disk, launch]
    publicEntrypoints: [modules/tools/contract]
    layers: *layers
    layerOrder: *order

  - id: permission
    roots: [modules/permission]
    managed: true
    requires: [protocol, disk, workspace]
    publicEntrypoints: [modules/permission/contract]
    layers: *layers
    layerOrder: *order

  - id: patch
    roots: [modules/patch]
    managed: true
    requires: [protocol, plaintext]
    publicEntrypoints: [modules/patch/contract]
    layers: *layers
    layerOrder: *order

  - id: compact
    roots: [modules/compact]
    managed: true
    requires: [protocol, model]
    publicEntrypoints: [modules/compact/contract]
    layers: *layers
    layerOrder: *order

  - id: git
    roots: [modules/git]
    managed: true
    requires: [disk]
    publicEntrypoints: [modules/git/contract]

  - id: launch
    roots: [modules/launch]
    managed: true
    publicEntrypoints: [modules/launch/contract]

  - id: checkpoint
    roots: [modules/checkpoint]
    managed: true
    requires: [protocol, patch, workspace, disk]
    publicEntrypoints: [modules/checkpoint/contract]
    layers: *layers
    layerOrder: *order

  - id: workspace
    roots: [modules/workspace]
    managed: true
    requires: [git, disk]
    publicEntrypoints: [modules/workspace/contract]
    layers: *layers
    layerOrder: *order

  - id: disk
    roots: [modules/disk]
    managed: true
    publicEntrypoints: [modules/disk/contract]

  - id: plaintext
    roots: [modules/plaintext]
    managed: true
    publicEntrypoints: [modules/plaintext/contract]

  - id: version
    roots: [modules/version]
    managed: true
    publicEntrypoints: [modules/version/contract]

  - id: yamldoc
    roots: [modules/yamldoc]
    managed: true
    publicEntrypoints: [modules/yamldoc/contract]

  - id: server
    roots: [modules/server]
    managed: true
    requires: [protocol, version, launch, disk]
    publicEntrypoints: [modules/server/contract]
    layers: *layers
    layerOrder: *order

  - id: schedule
    roots: [modules/schedule]
    managed: true
    requires: [protocol, tools, disk, plaintext]
    publicEntrypoints: [modules/schedule/contract]
    layers: *layers
    layerOrder: *order

  - id: memory
    roots: [modules/memory]
    managed: true
    requires: [protocol, tools, prompt, disk, plaintext, git, yamldoc]
    publicEntrypoints: [modules/memory/contract]
    layers: *layers
    layerOrder: *order

  - id: storage
    roots: [modules/storage]
    managed: true
    requires: [protocol, plaintext]
    publicEntrypoints: [modules/storage/contract]
    layers: *layers
    layerOrder: *order

  - id: model
    roots: [modules/model]
    managed: true
    requires: [protocol, disk, plaintext, version, launch]
    publicEntrypoints: [modules/model/contract]
    layers: *layers
    layerOrder: *order

  - id: sandbox
    roots: [modules/sandbox]
    managed: true
    requires: [protocol, plaintext, disk, git]
    publicEntrypoints: [modules/sandbox/contract]
    layers: *layers
    layerOrder: *order

  - id: governance
    roots: [modules/governance]
    managed: true
    requires: [protocol, archcheck, tools, patch, prompt, disk]
    publicEntrypoints: [modules/governance/contract]
    layers: *layers
    layerOrder: *order

  - id: prompt
    roots: [modules/prompt]
    managed: true
    requires: [protocol, tools, plaintext, disk, yamldoc, launch]
    publicEntrypoints: [modules/prompt/contract]
    layers: *layers
    layerOrder: *order

  - id: config
    roots: [modules/config]
    managed: true
    requires: [protocol, disk, yamldoc]
    publicEntrypoints: [modules/config/contract]
    layers: *layers
    layerOrder: *order

  - id: hooks
    roots: [modules/hooks]
    managed: true
    requires: [protocol, agent, tools, permission, patch, sandbox, plaintext, launch]
    publicEntrypoints: [modules/hooks/contract]
    layers: *layers
    layerOrder: *order

  - id: plugins
    roots: [modules/plugins]
    managed: true
    requires: [protocol, disk, git]
    publicEntrypoints: [modules/plugins/contract]
    layers: *layers
    layerOrder: *order

  - id: subagent
    roots: [modules/subagent]
    managed: true
    requires: [protocol, agent, tools, permission, sandbox, governance, plaintext, disk]
    publicEntrypoints: [modules/subagent/contract]
    layers: *layers
    layerOrder: *order

  - id: review
    roots: [modules/review]
    managed: true
    requires: [protocol, subagent, tools, sandbox, git]
    publicEntrypoints: [modules/review/contract]
    layers: *layers
    layerOrder: *order

  - id: worktree
    roots: [modules/worktree]
    managed: true
    requires: [protocol, tools, patch, workspace, disk, git]
    publicEntrypoints: [modules/worktree/contract]
    layers: *layers
    layerOrder: *order

  - id: mcp
    roots: [modules/mcp]
    managed: true
    requires: [protocol, tools, sandbox, permission, disk, plaintext, version, launch, yamldoc]
    publicEntrypoints: [modules/mcp/contract]
    layers: *layers
    layerOrder: *order

  - id: script
    roots: [modules/script]
    managed: true
    requires: [protocol, agent, tools, sandbox, subagent, disk]
    publicEntrypoints: [modules/script/contract]
    layers: *layers
    layerOrder: *order

  - id: headless
    roots: [modules/headless]
    managed: true
    requires: [protocol, plaintext]
    publicEntrypoints: [modules/headless/contract]
    layers: *layers
    layerOrder: *order

  - id: tui
    roots: [modules/tui]
    managed: true
    requires: [protocol, disk]
    publicEntrypoints: [modules/tui/contract]
    layers: *layers
    layerOrder: *order

  - id: web
    roots: [modules/web]
    managed: true
    requires: [protocol, launch]
    publicEntrypoints: [modules/web/contract]
    layers: *layers
    layerOrder: *order

  - id: acp
    roots: [modules/acp]
    managed: true
    requires: [protocol, version]
    publicEntrypoints: [modules/acp/contract]
    layers: *layers
    layerOrder: *order

  - id: archcheck
    roots: [tools/archcheck]
    managed: true
    requires: [protocol, disk, plaintext, version, git, yamldoc]
    publicEntrypoints: [tools/archcheck/contract]
    layers: *layers
    layerOrder: *order

  - id: scripted
    roots: [tools/scripted]
    managed: true
    requires: [protocol]
    publicEntrypoints: [tools/scripted/contract]
    layers: *layers
    layerOrder: *order

  - id: generate
    roots: [tools/generate]
    managed: true
    requires: [protocol]
    publicEntrypoints: [tools/generate]
    layers: *layers
    layerOrder: *order

  - id: release
    roots: [tools/release]
    managed: true
    publicEntrypoints: [tools/release]

  - id: cmd
    roots: [cmd, test]
    managed: true
    compositionRoot: true

global:
  maxFileLines: 400
  maxContractLines: 300
  maxPublicMethods: 12
  forbidCycles: true
  forbidDeepImports: true
  managedOnly: false
  exclude: [examples]        # separate Go modules, with policies of their own
  domainIO:
    layers: [domain, app]
    forbid:
      - github.com/lintel/lintel/modules/disk/contract
      - github.com/lintel/lintel/modules/git/contract
      - github.com/lintel/lintel/modules/launch/contract

version: 1
modules:
  - id: orders
    roots: [orders]
    managed: true
    requires: [billing, inventory]
    publicEntrypoints: [orders/contract]
    layers: { domain: domain, app: app, adapters: adapters }
    layerOrder: [domain, app, adapters]
    owner: checkout-team

  - id: billing
    roots: [billing]
    managed: true
    publicEntrypoints: [billing/contract]
    layers: { domain: domain, app: app, adapters: adapters }
    layerOrder: [domain, app, adapters]
    owner: payments-team

  - id: inventory
    roots: [inventory]
    managed: true
    publicEntrypoints: [inventory/contract]
    layers: { domain: domain, app: app, adapters: adapters }
    layerOrder: [domain, app, adapters]
    owner: warehouse-team

  - id: cmd
    roots: [cmd]
    managed: true
    compositionRoot: true

global:
  maxFileLines: 400
  maxContractLines: 300
  maxPublicMethods: 12
  forbidCycles: true
  forbidDeepImports: true
  managedOnly: false
  domainIO:
    layers: [domain, app]

source:
  poll: {url: "postgresql://app@localhost/shop", table: orders, byId: id}
sinks:
  - postgres: {url: "postgresql://app@localhost/copy", sameTypesAsSource: true}
checkpoints: {postgres: "postgresql://app@localhost/copy"}

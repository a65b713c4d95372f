source:
  poll: {url: "postgresql://app@localhost/shop", table: orders, byId: id}
sinks:
  - redis: {url: "redis://localhost", acceptEviction: true, renamed: {store: shop}}
  - redisInvalidation: {url: "redis://localhost", keys: "login:{row.email}", acceptMissingOldRows: true}
  - elasticsearch: {url: "http://localhost:9200", renamed: {store: shop}}
checkpoints:
  redis: {url: "redis://localhost", acceptEviction: true}

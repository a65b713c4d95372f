name: history
source:
  kafka: {bootstrapServers: "localhost:9092", topics: [shop]}
sinks:
  - opensearch: {url: "http://localhost:9200"}
    tables:
      orders: {softDelete: deleted_at}
  - redis: {url: "redis://localhost"}
    tables:
      orders: {softDelete: deleted_at}
  - kafka: {bootstrapServers: "localhost:9092"}
    tables:
      orders: {softDelete: deleted_at}

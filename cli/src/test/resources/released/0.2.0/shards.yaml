name: shards
source:
  kafka: {bootstrapServers: "localhost:9092", topics: [shop]}
sinks:
  - postgres: {url: "postgresql://app@localhost/copy", sourceColumn: came_from}
    tables:
      users: {target: users, sourceColumn: {shard: "{database}"}, softDelete: deleted_at}
      orders:

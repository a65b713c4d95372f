source:
  file: records.jsonl
sinks:
  - postgres: {url: "postgresql://app@localhost/copy", sourceColumn: came_from}
    tables:
      users: {target: users, sourceColumn: {shard: "{database}"}, softDelete: deleted_at}
      orders:

name: clean
source:
  kafka: {bootstrapServers: "localhost:9092", topics: [shop]}
sinks:
  - kafka:
      bootstrapServers: localhost:9092
      properties: {compression.type: lz4}
      target: "clean.{table}"
      partitions: 6
      replicas: 3
      topicConfig: {max.message.bytes: 4000000}
      headers: [traceparent]
      everyChange: true
      tombstoneRetention: 7d
      renamed: {old: shop}
      marksTopic: marks
      directory: spill
  - name: events
    kafka:
      bootstrapServers: localhost:9092
      outbox: {id: id, key: order_id, payload: body, timestamp: at, placement: ["type:header"], tombstoneOnEmptyPayload: true}

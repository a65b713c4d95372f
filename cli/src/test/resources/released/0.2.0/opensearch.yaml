name: search
source:
  kafka: {bootstrapServers: "localhost:9092", topics: [shop]}
sinks:
  - opensearch:
      url: https://localhost:9200
      username: app
      password: ${PASSWORD}
      caCertificate: ${CA}
      target: "{schema}-{table}"
      id: "{id}"
      routing: "{id}"
      pipeline: enrich
      tombstoneRetention: 30d
      renamed: {store: shop}
    tables:
      orders: {id: "{key.order_id}", routing: "{key.tenant_id}", pipeline: enrich-orders, unindexed: [details]}
  - name: aws
    opensearch: {url: "https://localhost:9200", awsRegion: eu-west-1}
  - elasticsearch: {url: "http://localhost:9200", pipeline: enrich}
  - kafka: {bootstrapServers: "localhost:9092"}
    tables:
      orders: {target: clean.orders}

name: shop
source: {kafka: {bootstrapServers: "localhost:9092", topics: [shop.public.orders]}}
sinks:
  - iceberg: {path: warehouse, commitInterval: 5m, commitSize: 64MB}
    tables: {orders: {target: sales}}
  - iceberg:
      url: http://localhost:8181
      namespace: shop
      target: "{schema}_{table}"
      properties: {warehouse: analytics}
    name: lake

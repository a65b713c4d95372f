source:
  kafka: {bootstrapServers: "localhost:9092", groupId: shop, topics: [shop.public.users]}
sourceDatabase:
  url: postgresql://localhost/shop
  username: reader
  password: secret
  caCertificate: ${CA}
  connector: {topic.prefix: shop, column.exclude.list: public.users.pin}
sinks:
  - redis: {url: "redis://localhost:6379/0"}

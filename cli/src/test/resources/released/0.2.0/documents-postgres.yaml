source:
  kafka: {bootstrapServers: "localhost:9092", groupId: search, topicPattern: 'shop\..*'}
documents:
  order_search: {root: orders}
documentState:
  postgres: {url: "postgresql://localhost/state", username: app, password: "${PASSWORD}", caCertificate: "${CA}"}
sinks:
  - redis: {url: "redis://localhost:6379"}

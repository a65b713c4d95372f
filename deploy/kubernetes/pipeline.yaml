# This file's folder is read-only in the pod, so give files an absolute path under /var/lib/cdcsink.
name: search
source:
  kafka: {bootstrapServers: "kafka:9092", topics: [shop.public.customers]}
sourceDatabase:
  url: postgresql://reader@postgres/shop
  password: ${SOURCE_PASSWORD}
sinks:
  - elasticsearch: {url: "https://elasticsearch:9200", apiKey: "${ELASTICSEARCH_API_KEY}"}
deadLetters: {file: /var/lib/cdcsink/dead-letters.jsonl}
# If you raise this, raise terminationGracePeriodSeconds in deployment.yaml by as much.
shutdownTimeout: 20s

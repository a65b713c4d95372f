source:
  debezium:
    url: postgresql://cdc@localhost/shop
    publication: open_orders
    allowFilteredPublication: true
sinks:
  - redis: {url: "redis://localhost:6379/0"}

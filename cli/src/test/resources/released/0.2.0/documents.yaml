name: search
source:
  kafka: {bootstrapServers: "localhost:9092", topicPattern: 'shop\..*'}
documents:
  order_search:
    root: orders
    columns: [id, status]
    with:
      lines:
        table: order_items
        join: {id: order_id}
        many: true
        columns: [quantity]
        with:
          product: {table: products, join: {product_id: id}}
documentState: {file: documents.db, maxDocumentBytes: 8MiB}
sinks:
  - elasticsearch: {url: "http://localhost:9200"}
    tables:
      order_search: {nested: [lines]}

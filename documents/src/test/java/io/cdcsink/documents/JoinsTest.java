package io.cdcsink.documents;

import static io.cdcsink.testkit.TestChange.delete;
import static io.cdcsink.testkit.TestChange.insert;
import static io.cdcsink.testkit.TestChange.truncate;
import static io.cdcsink.testkit.TestChange.update;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.Branch;
import io.cdcsink.CdcPipeline;
import io.cdcsink.change.Json;
import io.cdcsink.deadletter.DeadLetter;
import io.cdcsink.shape.Mappings;
import io.cdcsink.status.RunSummary;
import io.cdcsink.testkit.MemorySink;
import io.cdcsink.testkit.MemorySource;
import io.cdcsink.testkit.TestChange;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JoinsTest extends Shop {
  private static final String ORDER =
      "{'id':1,'customer':{'name':'Ada'},'lines':[{'id':9,'product':null},{'id':10,'product':{'title':'Tea'}}]}";

  @Test
  void aFirstLoadWritesEachDocumentOnce() {
    addOrder();
    for (int id = 100; id < 1_600; id++) {
      add(
          insert("orders", id).with("customer_id", null),
          insert("lines", id).with("order_id", id).with("product_id", 5));
    }
    RunSummary summary = run(ORDERS);
    assertDocument(1, ORDER);
    assertDocument(
        1_599, "{'id':1599,'customer':null,'lines':[{'id':1599,'product':{'title':'Tea'}}]}");
    assertThat(summary.sink("memory").applied()).isEqualTo(1_501);
    assertThat(summary.records()).isEqualTo(3_005);

    add(update("products", 5).with("title", "Green tea"));
    assertThat(run(ORDERS).sink("memory").applied()).isEqualTo(1_501);
    assertThat(sink.rows("search").values())
        .allMatch(row -> row.text("lines").contains("Green tea"));
  }

  @Test
  void aChildThatMovesLeavesItsOldParentWithNoOldRowInTheChange() {
    addOrder();
    add(insert("orders", 2).with("customer_id", 8));
    run(ORDERS);
    add(
        update("lines", 10).with("order_id", 2).with("product_id", 5),
        delete("lines", 9),
        delete("customers", 7));
    run(ORDERS);
    assertDocument(1, "{'id':1,'customer':null,'lines':[]}");
    assertDocument(2, "{'id':2,'customer':null,'lines':[{'id':10,'product':{'title':'Tea'}}]}");
  }

  @Test
  void aChangeThatNoDocumentShowsWritesNothing() {
    addOrder();
    run(ORDERS);
    add(update("customers", 7).with("name", "Ada").with("email", "new@example.com"));
    source.add(update("products", 5).with("title", "Stale").at(1));
    assertThat(run(ORDERS).sink("memory").read()).isZero();
  }

  @Test
  void aKeyChangeMovesTheDocument() {
    addOrder();
    run(ORDERS);
    add(update("orders", 2).before("id", 1).with("customer_id", 7));
    run(ORDERS);
    assertThat(sink.rows("search")).containsOnlyKeys("2");
    assertDocument(2, "{'id':2,'customer':{'name':'Ada'},'lines':[]}");
  }

  @Test
  void aTruncateOfAnyTableShowsAndRefusesOlderRows() {
    addOrder();
    run(ORDERS);
    add(truncate("products"));
    source.add(insert("products", 6).with("title", "Old").at(2));
    run(ORDERS);
    assertDocument(1, ORDER.replace("{'title':'Tea'}", "null"));
    add(truncate("orders"), insert("orders", 3).with("customer_id", 7));
    run(ORDERS);
    assertThat(sink.rows("search")).containsOnlyKeys("3");
  }

  @Test
  void aPartialChangeIsMergedInTheState() {
    add(
        insert("orders", 1).with("customer_id", 7),
        insert("customers", 7).with("name", "Ada").with("bio", "Long"),
        update("customers", 7).with("name", "Eve").with("bio", TestChange.UNCHANGED),
        update("customers", 8).with("name", "Bob").with("bio", TestChange.UNCHANGED));
    run(
        Document.of("search", "orders")
            .columns("id")
            .with("customer", CUSTOMER.columns("name", "bio")));
    assertDocument(1, "{'id':1,'customer':{'name':'Eve','bio':'Long'}}");
    assertThat(letters.letters()).extracting(DeadLetter::sink).containsExactly("document-state");
  }

  @Test
  void numbersMatchByValueAndNullMatchesNothing() {
    String longText = "é".repeat(3_000);
    add(
        insert("orders", 1).with("a", 70).with("b", longText),
        insert("orders", 2).with("a", null).with("b", longText),
        insert("lines", 1).with("a", new BigDecimal("70.00")).with("b", longText),
        insert("lines", 2).with("a", "70").with("b", longText),
        insert("lines", 3).with("a", null).with("b", longText),
        insert("lines", 4).with("a", 70).with("b", longText + "x"),
        insert("lines", 5).with("a", new BigDecimal("70.5")).with("b", longText));
    run(
        Document.of("search", "orders")
            .columns("id")
            .with("lines", Join.many("lines").on("a", "a").on("b", "b").columns("id")));
    assertDocument(1, "{'id':1,'lines':[{'id':1},{'id':2}]}");
    assertDocument(2, "{'id':2,'lines':[]}");
  }

  @Test
  void aTableCanBeInManyPlacesAndJoinedToItself() {
    Document people =
        Document.of("search", "people")
            .columns("name")
            .with("boss", Join.one("people").on("boss", "id").columns("name"))
            .with("staff", Join.many("people").on("id", "boss").columns("name"));
    Document names = Document.of("names", "people").columns("name");
    add(
        insert("people", 1).with("name", "A").with("boss", 1),
        insert("people", 2).with("name", "B").with("boss", 1));
    run(pipeline(people, names).to(sink));
    add(update("people", 1).with("name", "Z").with("boss", 2));
    run(pipeline(people, names).to(sink));
    assertDocument(1, "{'name':'Z','boss':{'name':'B'},'staff':[{'name':'B'}]}");
    assertDocument(2, "{'name':'B','boss':{'name':'Z'},'staff':[{'name':'Z'}]}");
    assertThat(sink.rows("names")).containsEntry("1", json("{'name':'Z'}"));
    assertThat(sink.rows("people")).containsOnlyKeys("1", "2");
  }

  @Test
  void severalMatchesAndAnOversizedDocumentAreDeadLettersOfTheirOwn() {
    Document document =
        Document.of("search", "orders")
            .with("note", Join.one("notes").on("id", "order_id"))
            .with("lines", LINES);
    IntStream.rangeClosed(1, 4).forEach(id -> add(insert("orders", id)));
    add(insert("notes", 1).with("order_id", 1), insert("notes", 2).with("order_id", 1));
    add(insert("notes", 3).with("order_id", 2).with("text", "secret".repeat(1 << 20)));
    IntStream.range(0, 100).forEach(id -> add(insert("lines", id).with("order_id", 3)));
    run(
        CdcPipeline.from(source)
            .deadLetters(letters)
            .documents(documents(document).maxDocumentBytes(10_000).build())
            .to(copy()));
    assertThat(sink.rows("search")).containsOnlyKeys("4");
    assertThat(letters.letters())
        .extracting(letter -> letter.change().key().id())
        .containsExactlyInAnyOrder("1", "2", "3");
    assertThat(letters.letters())
        .filteredOn(letter -> letter.change().key().id().equals("1"))
        .allMatch(letter -> letter.reason().contains("several rows of notes match in search.note"));
    assertThat(letters.letters())
        .map(DeadLetter::toJson)
        .noneMatch(json -> json.contains("secret"))
        .filteredOn(json -> json.contains("larger than the limit of 10000 bytes"))
        .hasSize(2);
  }

  @Test
  void nestedValuesKeepTheirTypesWhetherOrNotAMappingDecodedThem() {
    Map<String, String> types =
        Map.of(
            "price",
            "decimal(12,2)",
            "day",
            "date",
            "extra",
            "jsonb",
            "code",
            "hex",
            "took",
            "interval",
            "at",
            "timestamp");
    Document document =
        Document.of("search", "orders").with("line", Join.one("lines").on("id", "order_id"));
    for (String dropped : List.of("junk", "nothing?")) {
      var state =
          Documents.builder().add(document).state(DocumentState.file(folder.resolve(dropped)));
      var log =
          MemorySource.of(
              insert("orders", 1),
              insert("lines", 1)
                  .with("order_id", 1)
                  .with("price", "BNI=")
                  .with("day", 1)
                  .with("extra", "\"text\"")
                  .with("code", "00ff")
                  .with("took", 1_500_000)
                  .with("at", 1)
                  .with("junk", 0));
      CdcPipeline.Builder pipeline =
          CdcPipeline.from(log).types("lines", types).documents(state.build());
      var copy = MemorySink.create();
      (dropped.equals("junk")
              ? pipeline.map(Mappings.forTable("lines", Mappings.drop("junk")))
              : pipeline)
          .to(copy)
          .run()
          .block();
      @SuppressWarnings("unchecked")
      var line = (Map<String, Object>) copy.rows("search").get("1").get("line");
      assertThat(line)
          .containsEntry("price", new BigDecimal("12.34"))
          .containsEntry("day", LocalDate.of(1970, 1, 2))
          .containsEntry("extra", Json.of("text"))
          .containsEntry("code", new byte[] {0, -1})
          .containsEntry("took", Duration.ofMillis(1_500))
          .containsEntry("at", LocalDateTime.of(1970, 1, 1, 0, 0, 0, 1_000));
    }
  }

  @Test
  void thePipelinesShapingComesBeforeTheJoinAndNeverReachesTheState() throws IOException {
    addOrder();
    add(
        update("customers", 7)
            .before("email", "old@example.com")
            .with("name", "Ada")
            .with("email", "ada@example.com"));
    run(
        pipeline(ORDERS)
            .keepRows("lines", row -> row.get("id").equals(10L))
            .map(
                Mappings.forTable(
                    "customers", Mappings.redact("a secret of enough length", "email")))
            .map(Mappings.forTable("orders", Mappings.drop("status")))
            .to(copy().map(Mappings.rename(Map.of("customer", "buyer")))));
    assertDocument(
        1, "{'id':1,'buyer':{'name':'Ada'},'lines':[{'id':10,'product':{'title':'Tea'}}]}");
    assertThat(Files.readString(file(), ISO_8859_1))
        .contains("Ada")
        .doesNotContain("example.com", "unpaid");
  }

  @Test
  void wrongNamesAreRefusedWithTheNearest() {
    addOrder();
    Document root = Document.of("search", "orders");
    assertThatThrownBy(() -> run(root.with("lines", Join.many("lines").on("id", "orderid"))))
        .hasMessageContainingAll(
            "In document search.lines, join names column \"orderid\"",
            "nearest name is \"order_id\"");
    assertThatThrownBy(
            () -> run(root.with("customer", Join.one("customer").on("customer_id", "id"))))
        .hasMessageContaining("The nearest name is \"public.customers\"");
    assertThatThrownBy(() -> pipeline(root).to(Branch.to(sink).tables("serach")))
        .hasMessageContaining("The nearest name is \"search\"");
    assertThatThrownBy(
            () -> pipeline(root).map(Mappings.forTable("search", Mappings.drop("x"))).to(sink))
        .hasMessageContaining("search is a document");
    assertThatThrownBy(() -> documents(Document.of("orders", "public.orders")).build())
        .hasMessageContaining("name of a source table");
    assertThatThrownBy(() -> root.with("x", Join.one("lines")))
        .hasMessageContaining("needs a join");
  }

  @Test
  void aNameThatFitsTwoTablesIsRefused() {
    add(insert("orders", 1), insert("orders", 1).schema("archive"));
    assertThatThrownBy(() -> run(Document.of("search", "orders")))
        .hasMessageContaining("which can mean");
  }
}

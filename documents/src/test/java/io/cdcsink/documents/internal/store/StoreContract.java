package io.cdcsink.documents.internal.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cdcsink.documents.internal.definition.Definition;
import io.cdcsink.documents.internal.definition.Shape;
import io.cdcsink.documents.internal.state.State;
import io.cdcsink.failure.SetupException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** What the state relies on in a store, and the state's own checks on top of that store. */
abstract class StoreContract {
  private Store store;

  /** Another connection to the same entries on each call. */
  abstract Store connect();

  @BeforeEach
  void open() {
    store = connect();
    store.open().block();
  }

  @AfterEach
  void close() {
    store.close().block();
  }

  private <T> T in(Function<Transaction, T> work) {
    return store.transact(work).block();
  }

  private static boolean put(Transaction transaction, String key, byte[] value) {
    TreeMap<String, byte[]> entries = new TreeMap<>();
    entries.put(key, value);
    transaction.write(entries);
    return true;
  }

  @Test
  void agreesWithASortedMapOnAnyBytes() {
    var random = new Random(17);
    Supplier<String> anyKey =
        () ->
            "k"
                + random
                    .ints(random.nextInt(5), 0, 7)
                    .mapToObj(i -> "\0'\\a\u007f\u0080\u00ff".substring(i, i + 1))
                    .collect(Collectors.joining());
    TreeMap<String, byte[]> model = new TreeMap<>();
    for (int round = 0; round < 12; round++) {
      TreeMap<String, byte[]> writes = new TreeMap<>();
      for (int i = random.nextInt(400); i >= 0; i--) {
        byte[] value = new byte[random.nextInt(3)];
        random.nextBytes(value);
        writes.put(anyKey.get(), random.nextInt(4) == 0 ? null : value);
      }
      writes.forEach((key, value) -> model.compute(key, (same, old) -> value));
      List<String> keys = Stream.generate(anyKey).limit(150).toList();
      List<Range> ranges = keys.stream().map(Range::of).toList();
      int limit = 1 + random.nextInt(round % 2 == 0 ? 100 : 50_000);
      List<List<String>> expected = new ArrayList<>();
      int left = limit;
      for (Range range : ranges) {
        expected.add(model.subMap(range.from(), range.to()).keySet().stream().limit(left).toList());
        left -= expected.get(expected.size() - 1).size();
      }
      int count = limit - left;
      in(
          transaction -> {
            transaction.write(writes);
            assertThat(transaction.get(keys))
                .containsExactlyElementsOf(keys.stream().map(model::get).toList());
            assertThat(transaction.keys(ranges, limit)).isEqualTo(expected);
            assertThat(transaction.count(ranges, limit)).isEqualTo(count);
            return true;
          });
    }
  }

  @Test
  void aReadOfLargeValuesStopsEarly() {
    in(transaction -> put(transaction, "a", new byte[Transaction.READ_BYTES / 2]));
    List<byte[]> values = in(transaction -> transaction.get(Collections.nCopies(200, "a")));
    assertThat(values).hasSize(2);
  }

  @Test
  void keepsWhatWasCommittedAndNothingOfAFailure() {
    in(transaction -> put(transaction, "a", new byte[] {1}));
    var failure = new SetupException("wrong");
    assertThatThrownBy(
            () ->
                in(
                    transaction -> {
                      put(transaction, "a", new byte[] {2});
                      throw failure;
                    }))
        .isSameAs(failure);
    close();
    open();
    assertThat(this.<byte[]>in(transaction -> transaction.get(List.of("a")).get(0)))
        .containsExactly(1);
  }

  @Test
  void transactionsOfTwoProcessesNeverOverlap() {
    Store other = connect();
    other.open().block();
    in(transaction -> put(transaction, "n", new byte[] {0}));
    Flux.range(0, 60)
        .flatMap(
            i ->
                (i % 2 == 0 ? store : other)
                    .transact(
                        t -> put(t, "n", new byte[] {(byte) (t.get(List.of("n")).get(0)[0] + 1)})),
            6)
        .blockLast();
    other.close().block();
    assertThat(this.<byte[]>in(transaction -> transaction.get(List.of("n")).get(0)))
        .containsExactly(60);
  }

  private State state() {
    return new State(
        connect(), "shop", new Definition(List.of(Shape.of("orders", false).named("search"))));
  }

  @Test
  void aNewerFormatIsRefused() {
    in(transaction -> put(transaction, "F", "{\"format\":2}".getBytes(UTF_8)));
    State.Handle handle = state().handle();
    assertThatThrownBy(() -> handle.open().block())
        .hasMessageContaining("has format 2, and this release reads up to 1");
    handle.close().block();
  }

  @Test
  void aStateThatGoesBackUnderARunStopsIt() {
    State state = state();
    State.Handle handle = state.handle();
    handle.open().block();
    byte[] backup = in(transaction -> transaction.get(List.of("F")).get(0));
    state.update(view -> view.markDirty("x")).block();
    in(transaction -> put(transaction, "F", backup));
    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> state.update(view -> {}).block())
          .hasMessageContaining("has lost writes");
    }
    handle.close().block();
  }
}

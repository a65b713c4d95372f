package io.cdcsink.search.internal.document;

import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Bisection;
import io.cdcsink.search.internal.guard.Documents;
import io.cdcsink.search.internal.guard.StoredGuards;
import io.cdcsink.search.internal.http.Connection;
import io.cdcsink.search.internal.http.ServerError;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link Documents} as {@code mget} and {@code bulk}. Each item is judged by itself. */
public record BulkDocuments(Connection connection, Consumer<String> onMissingIndex)
    implements Documents {

  @Override
  public Mono<List<Stored>> read(List<Lookup> lookups) {
    if (lookups.isEmpty()) {
      return Mono.just(List.of());
    }
    var body = Requests.mget(StoredGuards.SIDE_INDEX, lookups);
    // To filter a response, the server parses each source and rounds its decimals to doubles.
    boolean readsRows =
        lookups.stream()
            .anyMatch(
                lookup ->
                    lookup.withRow() && !lookup.address().index().equals(StoredGuards.SIDE_INDEX));
    return items(
            List.of(StoredGuards.SIDE_INDEX, "_mget"),
            readsRows ? Map.of() : Item.MGET_FILTER,
            body,
            lookups.size())
        .map(
            items -> {
              List<Stored> read = new ArrayList<>(items.size());
              for (int i = 0; i < items.size(); i++) {
                read.add(toStored(lookups.get(i), items.get(i)));
              }
              return read;
            })
        .onErrorMap(ServerError.class, error -> error.toFailure(lookups.get(0).address().index()));
  }

  private Mono<List<Item>> items(
      List<String> path, Map<String, String> filter, ByteBuffer body, int count) {
    return connection
        .call("POST", path, filter, body)
        .flatMap(response -> Mono.fromCallable(() -> Item.parseAll(response)))
        .onErrorComplete(IOException.class)
        .filter(items -> items.size() == count)
        .switchIfEmpty(Mono.error(() -> connection.unexpected(200)));
  }

  private Stored toStored(Lookup lookup, Item item) {
    Address address = lookup.address();
    if (item.error != null) {
      // An item of mget has no status, and nothing in a read can be one row's fault.
      int status =
          switch (String.valueOf(item.error.get("type"))) {
            case "security_exception" -> 403;
            case "routing_missing_exception" -> 400;
            default -> 503;
          };
      return failed(address, ServerError.of(connection.product(), status, item.error));
    } else if (!item.found) {
      return new Missing();
    }
    Row source = item.source;
    try {
      StoredGuards.requireFrom(source, lookup.forChangeTo(), address.index());
      return new Found(
          item.revision(),
          item.version,
          StoredGuards.read(source, address.index()),
          source.without(StoredGuards.FIELD));
    } catch (SetupException e) {
      return new Failed(e);
    }
  }

  @Override
  public Mono<List<Result>> write(List<Write> writes) {
    if (writes.isEmpty()) {
      return Mono.just(List.of());
    }
    String index = writes.get(0).address().index();
    return items(
            List.of(index, "_bulk"), Item.BULK_FILTER, Requests.bulk(index, writes), writes.size())
        .flatMap(items -> toResults(writes, items))
        .onErrorResume(ServerError.class, error -> refused(writes, error));
  }

  /** A request refused for its size or its contents is halved, until one write is to blame. */
  private Mono<List<Result>> refused(List<Write> writes, ServerError error) {
    CdcException failure = error.toFailure(writes.get(0).address().index());
    if (!(failure instanceof BadChangeException)) {
      return Mono.error(failure);
    }
    return writes.size() == 1 ? Mono.just(List.of(new Failed(failure))) : inHalves(writes);
  }

  private Mono<List<Result>> inHalves(List<Write> writes) {
    return Flux.fromIterable(Bisection.halves(writes))
        .concatMap(this::write)
        .concatMapIterable(results -> results)
        .collectList();
  }

  private Mono<List<Result>> toResults(List<Write> writes, List<Item> items) {
    List<Result> results = new ArrayList<>();
    List<Integer> tooLarge = new ArrayList<>();
    for (int i = 0; i < writes.size(); i++) {
      Item item = items.get(i);
      // A delete that found nothing is a 404 with no error.
      ServerError error =
          item.error == null ? null : ServerError.of(connection.product(), item.status, item.error);
      if (error == null) {
        results.add(new Done(item.revision()));
      } else {
        results.add(
            item.status == 409
                ? new Conflict(error.currentVersion())
                : failed(writes.get(i).address(), error));
      }
      if (error != null && error.isTooLarge() && writes.size() > 1) {
        tooLarge.add(i);
      }
    }
    return inHalves(tooLarge.stream().map(writes::get).toList(), tooLarge, results);
  }

  /** One shard's part of a request can be too large, which its items report one by one. */
  private Mono<List<Result>> inHalves(
      List<Write> again, List<Integer> indices, List<Result> results) {
    return again.isEmpty()
        ? Mono.just(results)
        : inHalves(again)
            .doOnNext(
                retried ->
                    IntStream.range(0, again.size())
                        .forEach(i -> results.set(indices.get(i), retried.get(i))))
            .thenReturn(results);
  }

  private Failed failed(Address address, ServerError error) {
    if (error.isMissingIndex()) {
      onMissingIndex.accept(address.index());
    }
    return new Failed(error.toFailure(address.index()));
  }
}

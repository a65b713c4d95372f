package io.cdcsink.elasticsearch;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import co.elastic.clients.elasticsearch._types.VersionType;
import co.elastic.clients.elasticsearch.core.BulkRequest;
import co.elastic.clients.elasticsearch.core.MgetRequest;
import co.elastic.clients.elasticsearch.core.bulk.BulkOperation;
import co.elastic.clients.elasticsearch.core.bulk.BulkOperationBase;
import co.elastic.clients.elasticsearch.core.bulk.BulkResponseItem;
import co.elastic.clients.elasticsearch.core.bulk.CreateOperation;
import co.elastic.clients.elasticsearch.core.bulk.DeleteOperation;
import co.elastic.clients.elasticsearch.core.bulk.IndexOperation;
import co.elastic.clients.elasticsearch.core.get.GetResult;
import co.elastic.clients.elasticsearch.core.mget.MultiGetOperation;
import co.elastic.clients.elasticsearch.core.mget.MultiGetResponseItem;
import co.elastic.clients.util.BinaryData;
import co.elastic.clients.util.ContentType;
import io.cdcsink.change.Row;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.failure.CdcException;
import io.cdcsink.failure.SetupException;
import io.cdcsink.internal.shared.Bisection;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** {@link Documents} as {@code mget} and {@code bulk}. Each item is judged by itself. */
final class ClientDocuments implements Documents {
  // The client cannot decode an item without its _index.
  private static final String BULK_FIELDS =
      "took,errors,items.*._index,items.*.status,items.*.error,items.*._seq_no,items.*._primary_term";

  private final Connection connection;
  private final Consumer<String> onMissingIndex;

  ClientDocuments(Connection connection, Consumer<String> onMissingIndex) {
    this.connection = connection;
    this.onMissingIndex = onMissingIndex;
  }

  @Override
  public Mono<List<Stored>> read(List<Lookup> lookups) {
    if (lookups.isEmpty()) {
      return Mono.just(List.of());
    }
    MgetRequest request =
        MgetRequest.of(
            mget ->
                mget.sourceIncludes(StoredGuards.FIELD)
                    .docs(lookups.stream().map(ClientDocuments::toOperation).toList()));
    return connection
        .call(
            client ->
                client
                    ._transport()
                    .performRequestAsync(
                        request,
                        MgetRequest.createMgetEndpoint(ExactJson.ROW),
                        client._transportOptions()))
        .map(
            response ->
                IntStream.range(0, lookups.size())
                    .mapToObj(i -> toStored(lookups.get(i), response.docs().get(i)))
                    .toList())
        .onErrorMap(Refusal.class, refusal -> refusal.toFailure(lookups.get(0).place().index()));
  }

  private static MultiGetOperation toOperation(Lookup lookup) {
    Place place = lookup.place();
    var operation =
        new MultiGetOperation.Builder()
            .index(place.index())
            .id(place.id())
            .routing(place.routing());
    return (lookup.withRow() ? operation.source(source -> source.fetch(true)) : operation).build();
  }

  private Stored toStored(Lookup lookup, MultiGetResponseItem<Row> item) {
    Place place = lookup.place();
    if (item.isFailure()) {
      // An item of mget has no status, and nothing in a read can be one row's fault.
      String type = String.valueOf(item.failure().error().type());
      int status =
          type.equals("security_exception")
              ? 403
              : type.equals("routing_missing_exception") ? 400 : 503;
      return failed(place, Refusal.of(status, item.failure().error()));
    }
    GetResult<Row> result = item.result();
    if (!result.found()) {
      return new Missing();
    }
    Row source = requireNonNullElse(result.source(), Row.empty());
    try {
      StoredGuards.requireFrom(source, lookup.forChangeTo(), place.index());
      var revision =
          new Revision(requireNonNull(result.seqNo()), requireNonNull(result.primaryTerm()));
      return new Found(
          revision,
          requireNonNull(result.version()),
          StoredGuards.read(source, place.index()),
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
    BulkRequest request =
        BulkRequest.of(
            bulk -> bulk.operations(writes.stream().map(ClientDocuments::toOperation).toList()));
    return connection
        .call(
            client ->
                client
                    .withTransportOptions(
                        options -> options.setParameter("filter_path", BULK_FIELDS))
                    .bulk(request))
        .flatMap(response -> toResults(writes, response.items()))
        .onErrorResume(Refusal.class, refusal -> refused(writes, refusal));
  }

  /** A request refused for its size or its contents is halved, until one write is to blame. */
  private Mono<List<Result>> refused(List<Write> writes, Refusal refusal) {
    CdcException failure = refusal.toFailure(writes.get(0).place().index());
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

  private Mono<List<Result>> toResults(List<Write> writes, List<BulkResponseItem> items) {
    List<Result> results = new ArrayList<>();
    List<Integer> tooLarge = new ArrayList<>();
    for (int i = 0; i < writes.size(); i++) {
      BulkResponseItem item = items.get(i);
      // A delete that found nothing is a 404 with no error.
      Refusal refusal = item.error() == null ? null : Refusal.of(item.status(), item.error());
      if (refusal == null) {
        results.add(
            new Done(
                new Revision(
                    requireNonNullElse(item.seqNo(), -1L),
                    requireNonNullElse(item.primaryTerm(), -1L))));
      } else {
        results.add(
            item.status() == 409
                ? new Conflict(refusal.currentVersion())
                : failed(writes.get(i).place(), refusal));
      }
      if (refusal != null && refusal.isTooLarge() && writes.size() > 1) {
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

  private Failed failed(Place place, Refusal refusal) {
    if (refusal.isMissingIndex()) {
      onMissingIndex.accept(place.index());
    }
    return new Failed(refusal.toFailure(place.index()));
  }

  private static BulkOperation toOperation(Write write) {
    ByteBuffer source = write.source();
    if (source == null) {
      return new BulkOperation(describe(write, new DeleteOperation.Builder()).build());
    }
    BinaryData document =
        BinaryData.of(
            source.array(), source.arrayOffset(), source.limit(), ContentType.APPLICATION_JSON);
    return write.condition() instanceof Absent
        ? new BulkOperation(
            describe(write, new CreateOperation.Builder<BinaryData>()).document(document).build())
        : new BulkOperation(
            describe(write, new IndexOperation.Builder<BinaryData>()).document(document).build());
  }

  private static <B extends BulkOperationBase.AbstractBuilder<B>> B describe(
      Write write, B operation) {
    operation.index(write.place().index()).id(write.place().id()).routing(write.place().routing());
    if (write.condition() instanceof Revision revision) {
      operation.ifSeqNo(revision.seqNo()).ifPrimaryTerm(revision.primaryTerm());
    } else if (write.condition() instanceof Below below) {
      operation.versionType(VersionType.External).version(below.version());
    }
    return operation;
  }
}

package io.cdcsink.avro;

import static io.cdcsink.avro.AvroRecords.decode;
import static io.cdcsink.avro.AvroRecords.framed;
import static io.cdcsink.avro.AvroRecords.json;
import static io.cdcsink.avro.AvroRecords.record;
import static io.cdcsink.avro.AvroRecords.recordOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cdcsink.change.Change;
import io.cdcsink.change.Operation;
import io.cdcsink.change.Row;
import io.cdcsink.change.Version;
import io.cdcsink.failure.BadChangeException;
import io.cdcsink.format.Decoder;
import io.cdcsink.format.Format;
import io.cdcsink.format.Formats;
import io.cdcsink.format.VersionSource;
import io.cdcsink.source.SourceRecord;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AvroValuesTest {
  private static final String NODE = recordOf("{'name':'next','type':['null','Item']}");
  private FakeRegistry registry;
  private Format rows;

  @BeforeEach
  void start() throws IOException {
    registry = FakeRegistry.plain();
    rows = AvroFormat.builder(registry.url()).envelope(Formats.rows()).build();
  }

  @AfterEach
  void stop() {
    registry.close();
  }

  private byte[] written(int id, String schema, String value) {
    registry.register(id, schema);
    return framed(id, schema, value);
  }

  private String refusal(byte[] value) {
    Throwable refusal = catchThrowable(() -> decode(rows, record(value)));
    assertThat(refusal).isInstanceOf(BadChangeException.class);
    return refusal.getMessage();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'long'                                                          | 9007199254740993       | 9007199254740993
      'float'                                                         | 0.1                    | 0.1
      'double'                                                        | 'NaN'                  | 'NaN'
      'bytes'                                                         | '\\u0000\\u00ff'       | 'AP8='
      ['null','int','string']                                         | {'string':'Zoë'}       | 'Zoë'
      {'type':'map','values':['null','int']}                          | {'a':null}             | {'a':null}
      {'type':'bytes','logicalType':'decimal','precision':5,'scale':2} | '\\u0003\\u0016'      | 7.90
      {'type':'fixed','name':'F','size':1,'logicalType':'decimal','precision':2} | '\\u00ff'   | -1
      {'type':'map','values':{'type':'bytes','logicalType':'decimal','precision':5,'scale':2}} | {'a':'\\u0001'} | {'a':0.01}
      {'type':'fixed','name':'F','size':16,'logicalType':'uuid'}      | '0123456789abcdef'     | '30313233-3435-3637-3839-616263646566'
      {'type':'array','items':{'type':'int','logicalType':'date'}}    | [19782,-1]             | ['2024-02-29','1969-12-31']
      {'type':'int','logicalType':'time-millis'}                      | 1500                   | '00:00:01.5'
      {'type':'long','logicalType':'time-micros'}                     | 47655123456            | '13:14:15.123456'
      ['null',{'type':'long','logicalType':'timestamp-micros'}]       | {'long':1466032355123897} | '2016-06-15T23:12:35.123897Z'
      {'type':'long','logicalType':'local-timestamp-nanos'}           | -1                     | '1969-12-31T23:59:59.999999999'
      {'type':'long','logicalType':'timestamp-millis','connect.name':'org.apache.kafka.connect.data.Timestamp'} | 1500 | '1970-01-01T00:00:01.5'
      {'type':'array','items':{'type':'record','name':'io.confluent.connect.avro.MapEntry','fields':[{'name':'key','type':'int'},{'name':'value','type':'double'}]}} | [{'key':1,'value':0.5}] | [[1,0.5]]
      """)
  void readsAvrosOwnTypes(String type, String value, String expected) {
    byte[] avro = written(1, recordOf("{'name':'c','type':" + type + "}"), "{'c':" + value + "}");

    assertThat(json(decode(rows, record(avro)).row())).isEqualTo("{'c':" + expected + "}");
  }

  @Test
  void eachRecordIsReadByItsOwnSchemaAndJsonAmongThemAsItIs() {
    String decimal =
        "{'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':%d}}";
    byte[] first = written(1, recordOf(decimal.formatted(2)), "{'price':'\\u0001'}");
    byte[] second =
        written(
            2,
            recordOf("{'name':'note','type':'string'}," + decimal.formatted(1)),
            "{'note':'new','price':'\\u0001'}");
    List<SourceRecord> records =
        Stream.of(first, second, first, "{\"price\":3}".getBytes(UTF_8))
            .map(AvroRecords::record)
            .toList();
    Decoder decoder = rows.decoder("items", null);

    decoder.prepare(records).block();

    assertThat(records)
        .map(record -> json(decoder.decode(record).get(0).row()))
        .containsExactly(
            "{'price':0.01}", "{'note':'new','price':0.1}", "{'price':0.01}", "{'price':3}");
  }

  @Test
  void aKeyIsARecordOrOneValueAndANullValueDeletesIt() {
    byte[] columns =
        written(
            1,
            recordOf(
                "{'name':'sku','type':'string'},{'name':'day','type':{'type':'int','logicalType':'date'}}"),
            "{'sku':'a','day':0}");
    byte[] number = written(2, "'long'", "7");

    Change delete = decode(rows, new SourceRecord("items", 0, columns, null, List.of()));

    assertThat(delete.operation()).isEqualTo(Operation.DELETE);
    assertThat(delete.key().id()).isEqualTo("a:1970-01-01");
    assertThat(decode(rows, new SourceRecord("items", 0, number, null, List.of())).key().id())
        .isEqualTo("7");
  }

  @Test
  void aVersionFromElsewhereReachesAnEnvelopeThatHasNone() {
    byte[] event =
        written(
            1,
            recordOf(
                "{'name':'operation','type':'string'},{'name':'table','type':'string'},{'name':'after','type':{'type':'map','values':'int'}}"),
            "{'operation':'insert','table':'t','after':{'rev':4}}");
    Format format =
        AvroFormat.builder(registry.url()).build().versionFrom(VersionSource.column("rev"));

    assertThat(decode(format, record(event)).version()).isEqualTo(Version.of("column", 4, 0));
  }

  @Test
  void whatIsPastALimitOrNotAvroIsRefused() {
    registry.register(1, NODE);
    byte[] deep = new byte[100_000];
    Arrays.fill(deep, 5, deep.length, (byte) 2);
    deep[4] = 1;
    registry.register(2, recordOf("{'name':'c','type':'string'}"));
    registry.register(3, recordOf("{'name':'c','type':{'type':'array','items':'null'}}"));

    assertThat(refusal(deep)).contains("nested more than");
    assertThat(refusal(new byte[] {0, 0, 0, 0, 2, -2, -1, -1, -1, 15}))
        .contains("the value, written with schemas/ids/2", "ends too early");
    assertThat(refusal(new byte[] {0, 0, 0, 0, 2, 0, 0})).contains("more bytes follow");
    assertThat(refusal(new byte[] {0, 0, 0, 0, 2, 2, -1})).contains("not UTF-8");
    assertThat(refusal(new byte[] {0, 0, 0, 0, 3, -2, -1, -1, -1, 15, 0})).contains("more items");
    assertThat(refusal(new byte[] {2, 4})).contains("neither JSON nor Avro");
  }

  @Test
  void aDamagedRecordGivesAChangeOrARefusalThatQuotesNoValue() {
    byte[] whole =
        written(
            1,
            recordOf(
                """
                {'name':'note','type':['null','string']},{'name':'size','type':{'type':'enum','name':'E','symbols':['S','L']}},
                {'name':'price','type':{'type':'bytes','logicalType':'decimal','precision':9,'scale':2}},
                {'name':'days','type':{'type':'array','items':{'type':'int','logicalType':'date'}}},
                {'name':'at','type':{'type':'long','logicalType':'timestamp-millis'}},{'name':'f','type':'float'},
                {'name':'doc','type':{'type':'string','connect.name':'io.debezium.data.Json'}},
                {'name':'tags','type':{'type':'map','values':'boolean'}},{'name':'next','type':['null','Item']}"""),
            "{'note':{'string':'secret'},'size':'L','price':'ab','days':[1,99999],'at':1700000000000,'f':1.5,'doc':'[1]','tags':{'secret':true},'next':null}");
    var random = new Random(1);
    int refused = 0;
    for (int round = 0; round < 5_000; round++) {
      byte[] value =
          Arrays.copyOf(
              whole, random.nextInt(5) == 0 ? 6 + random.nextInt(whole.length) : whole.length);
      int at = 5 + random.nextInt(value.length - 5);
      Arrays.fill(
          value,
          at,
          Math.min(value.length, at + 1 + random.nextInt(2) * random.nextInt(10)),
          (byte) random.nextInt(256));
      try {
        Row row = decode(rows, record(value)).row();
        assertThat(Row.fromJson(new String(row.toJson(), UTF_8)).columns()).hasSize(9);
      } catch (BadChangeException refusal) {
        refused++;
        assertThat(refusal.getMessage()).doesNotContain("secret");
      }
    }
    assertThat(refused).isBetween(500, 4_750);
  }
}

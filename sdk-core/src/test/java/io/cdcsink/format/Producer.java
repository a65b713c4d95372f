package io.cdcsink.format;

/** Writes each versioned format's records for row 1 of a table, as its producer would. */
enum Producer {
  POSTGRESQL("debezium") {
    @Override
    String value(boolean delete, int step) {
      return debezium(
          delete,
          step,
          "'connector':'postgresql','table':'items','lsn':%d,'sequence':'[null,%<d]'"
              .formatted(step));
    }
  },
  MARIADB("debezium") {
    @Override
    String value(boolean delete, int step) {
      // The binlog's name gains a digit on the way, and pos starts again in each.
      return debezium(
          delete,
          step,
          "'connector':'mariadb','table':'items','file':'bin.%d','pos':%d,'row':0"
              .formatted(999_990 + step, 900 - step));
    }
  },
  SQL_SERVER("debezium") {
    @Override
    String value(boolean delete, int step) {
      return debezium(
          delete,
          step,
          "'connector':'sqlserver','table':'items','commit_lsn':'00000027:%08x:0003','change_lsn':'00000027:00000001:0001','event_serial_no':1"
              .formatted(step));
    }
  },
  ORACLE("debezium") {
    @Override
    String value(boolean delete, int step) {
      return debezium(
          delete,
          step,
          "'connector':'oracle','table':'items','commit_scn':'%d','scn':'%d','txSeq':1"
              .formatted(step, 100 - step));
    }
  },
  MONGODB("debezium") {
    @Override
    String key() {
      return "{'id':'1'}";
    }

    @Override
    String value(boolean delete, int step) {
      String document =
          "'{\\'_id\\':{\\'$numberLong\\':\\'1\\'},\\'n\\':%d,\\'at\\':{\\'$date\\':5},\\'note\\':\\'secret\\'}'"
              .formatted(step);
      return "{'op':'%s','after':%s,'source':{'connector':'mongodb','collection':'items','ts_ms':1000,'ord':%d}}"
          .formatted(delete ? "d" : "u", delete ? null : document, step);
    }
  },
  SCYLLA_CONNECTOR("debezium") {
    @Override
    String value(boolean delete, int step) {
      return "{'op':'%s','after':%s,'source':{'connector':'scylla','db':'ks','table_name':'items','ts_us':%d}}"
          .formatted(
              delete ? "d" : "u",
              delete ? null : "{'id':1,'n':{'value':%d},'note':{'value':'secret'}}".formatted(step),
              step);
    }
  },
  WITH_SCHEMA("debezium") {
    @Override
    String value(boolean delete, int step) {
      return """
          {'schema':{'type':'struct','fields':[{'field':'after','type':'struct','fields':[\
          {'field':'price','type':'bytes','name':'org.apache.kafka.connect.data.Decimal','parameters':{'scale':'2'}},\
          {'field':'free','type':'struct','name':'io.debezium.data.VariableScaleDecimal'},\
          {'field':'days','type':'array','items':{'type':'int32','name':'io.debezium.time.Date'}},\
          {'field':'at','type':'int64','name':'io.debezium.time.NanoTimestamp'},\
          {'field':'on','type':'struct','name':'io.debezium.time.StructuredZonedTimestamp'},\
          {'field':'span','type':'int64','name':'io.debezium.time.MicroDuration'},\
          {'field':'bits','type':'bytes','name':'io.debezium.data.Bits','parameters':{'length':'10'}},\
          {'field':'doc','type':'string','name':'io.debezium.data.Json'}]}]},'payload':%s}"""
          .formatted(
              POSTGRESQL
                  .value(delete, step)
                  .replace(
                      "'note'",
                      "'price':'AxY=','free':{'scale':1,'value':'AxY='},'days':[1],'at':1,'span':1,'bits':'AwI=','doc':'[1]',"
                          + "'on':{'year':2024,'month':2,'day':29,'hour':1,'nanos':1,'offsetSeconds':60},'note'"));
    }
  },
  VERSIONED("versioned") {
    @Override
    String value(boolean delete, int step) {
      return "{'op':'%s','table':'items',%s,'version':%d}"
          .formatted(delete ? "d" : "u", rows(delete, step), step);
    }
  },
  FLATTENED("flattened") {
    @Override
    String value(boolean delete, int step) {
      return "{'id':1,'n':%d,'note':'secret','__op':'%s','__deleted':'%s','__table':'items','__lsn':%d}"
          .formatted(step, delete ? "d" : "u", delete, step);
    }
  },
  PLAIN("plain") {
    @Override
    String value(boolean delete, int step) {
      return "{'operation':'%s','table':'items',%s,'timestamp':'2026-03-02T08:15:%02dZ'}"
          .formatted(word(delete), rows(delete, step), step);
    }
  },
  GEODE("geode") {
    @Override
    String key() {
      return "items:1";
    }

    @Override
    String value(boolean delete, int step) {
      return "{'event_id':'e%d','timestamp':'2026-03-02T08:15:%<02dZ','graph':'shop','operation':'%s','entity_type':'node','entity_id':'items:1','after':%s}"
          .formatted(
              step,
              word(delete),
              delete ? null : "{'labels':['Item'],'properties':" + row(step) + "}");
    }
  },
  SCYLLA_LOG("scylla-log") {
    @Override
    String value(boolean delete, int step) {
      return "{'cdc$time':'%08x-3eea-11eb-c97a-ef64e058e2fb','cdc$batch_seq_no':0,'cdc$operation':%d,'id':1,'n':%d,'cdc$deleted_n':null,'note':'secret','cdc$deleted_note':null}"
          .formatted(step * 10, delete ? 3 : 2, step);
    }
  },
  MAXWELL("maxwell") {
    @Override
    String key() {
      return "{'database':'shop','table':'items','pk.id':1}";
    }

    @Override
    String value(boolean delete, int step) {
      return "{'database':'shop','table':'items','type':'%s','ts':%d,'xid':7,'data':%s,'old':{'n':0}}"
          .formatted(word(delete), 1_600_000_000 + step, row(step));
    }
  },
  MAXWELL_WITH_POSITIONS("maxwell") {
    @Override
    String value(boolean delete, int step) {
      return "{'database':'shop','table':'items','type':'%s','ts':1600000000,'position':'bin.000001:%d','commit':true,'data':%s}"
          .formatted(word(delete), step, row(step));
    }
  },
  CDCSINK("cdcsink") {
    @Override
    String value(boolean delete, int step) {
      return "{'cdcsink':1,'table':{'name':'items'},'change':'%s','version':'010:pg:02%02d','key':{'id':1},'types':{'n':'bigint','at':'time(6)'},%s}"
          .formatted(word(delete), step, rows(delete, step));
    }
  },
  CANAL("canal") {
    @Override
    String value(boolean delete, int step) {
      return "{'database':'shop','table':'items','type':'%s','isDdl':false,'es':%d,'pkNames':['id'],'mysqlType':{'id':'int','n':'bigint(20)'},'data':[{'id':'1','n':'%d','note':'secret'}],'old':[{'n':'0'}]}"
          .formatted(word(delete), 1_600_000_000_000L + step, step);
    }
  };

  final String format;

  Producer(String format) {
    this.format = format;
  }

  String key() {
    return "{'id':1}";
  }

  /** The row's {@code step}th change, from 1 to 59. An upsert sets column n to the step. */
  abstract String value(boolean delete, int step);

  private static String debezium(boolean delete, int step, String source) {
    return "{'op':'%s','ts_ms':1,%s,'source':{%s}}"
        .formatted(delete ? "d" : "u", rows(delete, step), source);
  }

  private static String rows(boolean delete, int step) {
    return (delete ? "'before':" : "'after':") + row(step);
  }

  private static String row(int step) {
    return "{'id':1,'n':%d,'note':'secret'}".formatted(step);
  }

  private static String word(boolean delete) {
    return delete ? "DELETE" : "update";
  }
}

-- What Catalog holds, as one JSON document. $1 is the publication, $2 the slot, and $3 the tables'
-- names, or none for all. One statement sees one moment. It avoids pg_publication_tables and
-- pg_partition_tree, which would wait for a migration's locks.
-- Columns that older servers lack are read through to_jsonb.
WITH RECURSIVE publication AS (
  SELECT p.*, p.xmin AS written FROM pg_publication p WHERE pubname = $1::text
), named AS (
  SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p') AND n.nspname NOT IN ('pg_catalog', 'information_schema', 'cdcsink')
    AND c.relpersistence <> 't'
    AND (cardinality($3::text[]) = 0 OR n.nspname || '.' || c.relname = ANY ($3::text[]))
), below AS (
  SELECT oid FROM named UNION SELECT inhrelid FROM pg_inherits JOIN below ON inhparent = below.oid
), above AS (
  SELECT oid FROM named UNION SELECT inhparent FROM pg_inherits JOIN above ON inhrelid = above.oid
), enum_in AS (
  SELECT oid AS type, oid AS enum FROM pg_type WHERE typtype = 'e'
  UNION
  SELECT t.oid, enum FROM pg_type t JOIN enum_in ON enum_in.type = greatest(t.typelem, t.typbasetype)
), relations AS (
  SELECT c.oid::int8, n.nspname AS schema, c.relname AS "table",
    format('%I.%I', n.nspname, c.relname) AS quoted,
    c.relkind = 'p' AS partitioned,
    c.relpersistence = 'p' AND c.relkind <> 'f' AS logged,
    c.relowner::int8 AS owner,
    pg_has_role(c.relowner, 'USAGE') AS owned,
    c.relfilenode::int8 AS "fileNode",
    (SELECT xmin::text::int8 FROM pg_type WHERE oid = c.reltype) AS "namedBy",
    coalesce(partition.inhparent::int8, 0) AS parent,
    coalesce(partition.xmin::text::int8, 0) AS "attachedBy",
    -- ATTACH rewrites every column's row, which CREATE wrote together with the system columns'.
    c.relispartition AND EXISTS (
      SELECT FROM pg_attribute a, pg_attribute system
      WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
        AND system.attrelid = c.oid AND system.attnum = -1
        AND a.xmin = system.xmin AND a.cmin = system.cmin AND a.xmin = partition.xmin
    ) AS "createdAsPartition",
    c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid) AS inherited,
    c.relreplident = 'f' AS "logsWholeRows",
    c.relreplident = 'd' AS "hasDefaultIdentity",
    row_security_active(c.oid) AS "hidesRows",
    has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE') AS readable,
    (SELECT indkey[0:indnkeyatts - 1] FROM pg_index
     WHERE indrelid = c.oid AND indimmediate AND indisvalid
       AND CASE c.relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END
    ) AS "identityColumns",
    -- Debezium takes the primary key, or else the first unique index in the driver's order.
    (SELECT json_build_object('columns', indkey[0:indnkeyatts - 1], 'primary', indisprimary,
                              'deferrable', NOT indimmediate)
     FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
     WHERE indrelid = c.oid AND indisunique AND indexprs IS NULL
     ORDER BY indisprimary DESC, indisclustered DESC, x.relname LIMIT 1) AS key,
    ARRAY(SELECT confrelid::int8 FROM pg_constraint
          WHERE conrelid = c.oid AND contype = 'f' AND confrelid <> c.oid) AS "refersTo",
    coalesce(member.oid::int8, /*schemas*/ (SELECT oid::int8 FROM publication WHERE puballtables), 0)
      AS membership,
    CASE WHEN to_jsonb(member) ->> 'prqual' IS NOT NULL THEN /*filter*/ NULL::text END AS "rowFilter",
    (SELECT coalesce(json_agg(json_build_object(
        'number', a.attnum, 'name', a.attname, 'type', a.atttypid || ':' || a.atttypmod,
        'stored', a.attgenerated = 's', 'virtual', a.attgenerated = 'v',
        'listed', nullif(to_jsonb(member) -> 'prattrs', 'null')
                  @> ANY (ARRAY[to_jsonb(a.attnum), to_jsonb(a.attnum::text)]),
        'readable', has_column_privilege(c.oid, a.attnum, 'SELECT')
                    AND has_schema_privilege(n.oid, 'USAGE'),
        'hasDefault', a.atthasdef OR a.atthasmissing OR a.attidentity <> '',
        'alteredWithTable', a.xmin = c.xmin,
        'enumType', coalesce(enum::int8, 0)) ORDER BY a.attnum), '[]')
     FROM pg_attribute a LEFT JOIN enum_in ON enum_in.type = a.atttypid
     WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped) AS columns
  FROM (TABLE below UNION TABLE above) relevant
    JOIN pg_class c ON c.oid = relevant.oid
    JOIN pg_namespace n ON n.oid = c.relnamespace
    LEFT JOIN pg_inherits partition ON c.relispartition AND partition.inhrelid = c.oid
    LEFT JOIN pg_publication_rel member
      ON member.prrelid = c.oid AND member.prpubid = (SELECT oid FROM publication)
)
SELECT json_build_object(
  'version', current_setting('server_version_num')::int / 10000,
  'horizon', txid_snapshot_xmin(txid_current_snapshot()),
  'hasOtherSlots', EXISTS (
    SELECT FROM pg_replication_slots WHERE database = current_database() AND slot_name <> $2::text),
  'mayPublish', coalesce((SELECT pg_has_role(pubowner, 'USAGE') FROM publication),
                         has_database_privilege(current_database(), 'CREATE')),
  'publication', (
    SELECT json_build_object(
      'writtenBy', written::text::int8, 'owner', pubowner::int8, 'viaRoot', pubviaroot,
      'storedColumns', coalesce(to_jsonb(publication) ->> 'pubgencols' = 's', false),
      'omitted', array_remove(ARRAY[
        CASE WHEN NOT pubinsert THEN 'insert' END, CASE WHEN NOT pubupdate THEN 'update' END,
        CASE WHEN NOT pubdelete THEN 'delete' END, CASE WHEN NOT pubtruncate THEN 'truncate' END], NULL))
    FROM publication),
  'relations', (SELECT coalesce(json_agg(relations), '[]') FROM relations),
  'labels', (
    SELECT coalesce(json_object_agg(enumtypid, labels), '{}') FROM (
      SELECT enumtypid, array_agg(left(md5(oid || enumlabel), 6) ORDER BY oid) AS labels
      FROM pg_enum GROUP BY enumtypid) enums)
)::text

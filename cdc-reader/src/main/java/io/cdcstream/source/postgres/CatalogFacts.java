package io.cdcstream.source.postgres;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads {@link TableFacts}, in one statement so that all are of one moment. Needs no privilege and locks no table. */
final class CatalogFacts {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Types below OID 16384 are built in, and hold no user's type. Retyping a column also replaces its default. */
    private static final String FACTS = """
            WITH p AS MATERIALIZED (
                SELECT *, xmin::text AS version, md5(to_jsonb(p)::text) AS options, to_jsonb(p) ->> 'pubgencols' AS generated,
                    obj_description(oid, 'pg_publication') AS comment
                FROM pg_publication p WHERE pubname::text = ?)
            SELECT t.oid::int8, (WITH RECURSIVE
            tree (oid, kind, links) AS (
                SELECT t.oid, t.relkind, '' UNION ALL SELECT c.oid, c.relkind, ltrim(links || ' ' || i.xmin) %1$s),
            leaves AS (
                SELECT c.*, links FROM tree, LATERAL (
                    SELECT oid, relfilenode, reltoastrelid, relpersistence FROM pg_class WHERE oid = tree.oid OFFSET 0) c
                WHERE kind <> 'p'),
            above (oids) AS (SELECT ARRAY(SELECT pg_partition_ancestors(t.oid)::oid WHERE t.relispartition) || t.oid),
            routes (through, listing, route) AS (
                SELECT prrelid, true, r.oid::text FROM p, above, LATERAL (
                    SELECT * FROM pg_publication_rel WHERE prrelid = ANY (oids) OFFSET 0) r WHERE prpubid = p.oid %2$s),
            listed (yes) AS (SELECT EXISTS (SELECT FROM routes WHERE listing AND through = t.oid)),
            filled AS MATERIALIZED (
                SELECT attname FROM leaves, LATERAL (
                    SELECT attname FROM pg_attribute WHERE attrelid = leaves.oid AND attnum > 0 AND atthasmissing OFFSET 0) a),
            columns AS (
                SELECT attname, attnum, atttypid, atttypmod, %3$s AS nullable,
                    attgenerated = '' OR attgenerated = 's' AND EXISTS (SELECT FROM p WHERE generated = 's') AS logged,
                    coalesce((SELECT 'default ' || oid FROM pg_attrdef WHERE atthasdef AND adrelid = t.oid AND adnum = attnum),
                        a.xmin::text) AS version
                FROM pg_attribute a WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped),
            types (number, oid) AS (
                SELECT attnum, atttypid FROM columns WHERE atttypid >= 16384
                UNION
                SELECT number, part FROM types JOIN pg_type y USING (oid), LATERAL (
                    VALUES (y.typbasetype), (y.typelem)
                    UNION ALL SELECT atttypid FROM pg_attribute WHERE attrelid = y.typrelid
                    UNION ALL SELECT rngsubtype FROM pg_range WHERE y.oid IN (rngtypid, rngmultitypid)) parts (part)
                WHERE part >= 16384),
            spelling (number, item, form) AS (
                SELECT number, 'label ' || e.oid, e.xmin || ' ' || enumlabel FROM types JOIN pg_enum e ON enumtypid = types.oid
                UNION ALL
                SELECT number, 'fields ' || types.oid, string_agg(attnum::text, ' ' ORDER BY attnum)
                FROM types JOIN pg_type USING (oid) JOIN pg_attribute ON attrelid = typrelid
                WHERE attnum > 0 AND NOT attisdropped GROUP BY 1, 2)
            SELECT json_build_object(
                'id', json_build_object('namespace', (SELECT nspname FROM pg_namespace WHERE oid = t.relnamespace), 'name', t.relname),
                'horizon', pg_snapshot_xmin(pg_current_snapshot())::text::int8,
                'keys', ARRAY(
                    SELECT json_build_array(array_to_string(%4$s, ' '), indisprimary,
                        coalesce((SELECT min(oid) FROM pg_constraint
                                  WHERE conrelid = t.oid AND conindid = indexrelid AND contype IN ('p', 'u')), indexrelid)::int8,
                        (SELECT relfilenode::int8 FROM pg_class WHERE oid = indexrelid))
                    FROM pg_index i WHERE indrelid = t.oid AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL
                        AND (indisprimary OR NOT EXISTS (SELECT FROM columns WHERE nullable AND attnum = ANY (%4$s)))
                    ORDER BY indisprimary DESC, indexrelid),
                'partition', t.relispartition,
                'highest', t.relnatts,
                'unlogged', EXISTS (SELECT FROM leaves WHERE relpersistence <> 'p'),
                'heir', (SELECT min(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = t.oid AND t.relkind = 'r' AND t.relhassubclass),
                'publishing', (SELECT json_build_object(
                    'oid', p.oid::int8,
                    'whole', pubinsert AND pubupdate AND pubdelete AND pubtruncate,
                    'ownName', CASE
                        WHEN NOT pubviaroot THEN t.relkind <> 'p'
                        WHEN puballtables THEN NOT t.relispartition
                        ELSE NOT EXISTS (SELECT FROM routes WHERE through <> t.oid) END,
                    'options', options,
                    'version', version,
                    'listed', yes,
                    'routes', ARRAY(SELECT route FROM routes WHERE listing OR NOT yes
                        UNION SELECT 'link ' || i.xmin FROM above JOIN pg_inherits i ON inhrelid = ANY (oids)
                        WHERE t.relispartition AND NOT yes AND NOT puballtables),
                    'comment', CASE WHEN NOT (pubinsert AND yes) THEN comment END) FROM p, listed),
                'columns', (SELECT coalesce(json_object_agg(attnum, json_build_array(
                    attname, ARRAY[atttypid::int8, atttypmod], nullable, logged,
                    EXISTS (SELECT FROM filled WHERE filled.attname = columns.attname), version,
                    (SELECT coalesce(json_object_agg(item, form), '{}') FROM spelling WHERE number = attnum))), '{}')
                    FROM columns),
                'leaves', (SELECT coalesce(json_object_agg(l.oid, json_build_array(
                    links, l.relfilenode::int8,
                    coalesce((SELECT relfilenode::int8 FROM pg_class WHERE oid = (%5$s)), 0),
                    l.reltoastrelid::int8)), '{}') FROM leaves l))::text)
            FROM pg_class t WHERE t.oid = ANY (?::oid[])""";

    /** Changes with nearly all DDL on the table itself, and costs a small part of its facts. */
    private static final String STAMPS = """
            SELECT oid::int8, xmin::text::int8 + relfilenode::int8
                + (SELECT coalesce(sum(xmin::text::int8), 0) FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0)::int8
            FROM pg_class t WHERE oid = ANY (?::oid[])""";

    /** Moving a table to another schema writes the row that says where it belongs. */
    private static final String THROUGH_SCHEMAS = """
            UNION ALL
            SELECT d.objid, false, n.oid || ' ' || d.xmin FROM p JOIN pg_publication_namespace n ON pnpubid = p.oid
            JOIN pg_depend d ON (d.refclassid, d.refobjid) = ('pg_namespace'::regclass, pnnspid)
            JOIN above ON d.classid = 'pg_class'::regclass AND d.objid = ANY (oids)""";

    private final Connections pool;
    private final String publication;

    CatalogFacts(Connections pool, String publication) {
        this.pool = pool;
        this.publication = publication;
    }

    String publication() {
        return publication;
    }

    /** Empty if the table was dropped. */
    Optional<TableFacts> read(TableSchema table) {
        return read(List.of(table)).values().stream().findFirst();
    }

    /** By OID, of those that were not dropped. */
    Map<Long, TableFacts> read(List<TableSchema> tables) {
        return pool
                .call(connection -> Connections.query(
                        connection,
                        FACTS.formatted(
                                Catalog.PARTITIONS,
                                Catalog.version(connection) >= Catalog.PUBLISHES_SCHEMAS ? THROUGH_SCHEMAS : "",
                                Catalog.NULLABLE,
                                Catalog.INDEX_COLUMNS,
                                Catalog.FIRST_INDEX.formatted("l.oid")),
                        row -> Map.entry(row.getLong(1), parse(row.getString(2))),
                        publication,
                        Catalog.oids(tables)))
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    Map<Long, Long> stamps(List<TableSchema> tables) {
        return pool.query(STAMPS, row -> Map.entry(row.getLong(1), row.getLong(2)), Catalog.oids(tables)).stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    private static TableFacts parse(String json) {
        try {
            return JSON.readValue(json, TableFacts.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}

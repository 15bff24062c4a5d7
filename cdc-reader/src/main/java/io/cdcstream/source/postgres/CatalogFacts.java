package io.cdcstream.source.postgres;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.cdcstream.change.TableSchema;
import io.cdcstream.source.jdbc.Connections;
import java.io.UncheckedIOException;
import java.util.Optional;

/** Reads {@link TableFacts}, in one statement so that all are of one moment. Needs no privilege and locks no table. */
final class CatalogFacts {
    private static final ObjectMapper JSON = new ObjectMapper();

    /** Types below OID 16384 are built in, and hold no user's type. Retyping a column also replaces its default. */
    private static final String FACTS = """
            WITH RECURSIVE t AS (SELECT * FROM pg_class WHERE oid = ?::int8::oid),
            p AS (SELECT *, xmin::text AS version FROM pg_publication WHERE pubname::text = ?),
            tree (oid, kind, links) AS (
                SELECT oid, relkind, '' FROM t UNION ALL SELECT c.oid, c.relkind, ltrim(links || ' ' || i.xmin) %s),
            leaves AS (
                SELECT c.*, links FROM tree, LATERAL (
                    SELECT oid, relfilenode, reltoastrelid, relpersistence FROM pg_class WHERE oid = tree.oid OFFSET 0) c
                WHERE kind <> 'p'),
            above (oid) AS (SELECT relid::oid FROM t, pg_partition_ancestors(t.oid) UNION SELECT oid FROM t),
            routes (through, listing, route) AS (
                SELECT prrelid, true, r.oid::text FROM pg_publication_rel r, p
                WHERE prpubid = p.oid AND prrelid IN (SELECT oid FROM above) %s),
            listed (yes) AS (SELECT EXISTS (SELECT FROM routes, t WHERE listing AND through = t.oid)),
            columns AS (
                SELECT attname, attnum, atttypid, atttypmod, coalesce('default ' || d.oid, a.xmin::text) AS version
                FROM t JOIN pg_attribute a ON attrelid = t.oid LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (t.oid, attnum)
                WHERE attnum > 0 AND NOT attisdropped),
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
                'name', t.oid::regclass::text,
                'horizon', pg_snapshot_xmin(pg_current_snapshot())::text::int8,
                'key', k.conkey::text,
                'keyConstraint', coalesce(k.oid::int8, 0),
                'unlogged', EXISTS (SELECT FROM leaves WHERE relpersistence <> 'p'),
                'heir', (SELECT min(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = t.oid AND t.relkind = 'r' AND t.relhassubclass),
                'publishing', (SELECT json_build_object(
                    'oid', p.oid::int8,
                    'whole', pubinsert AND pubupdate AND pubdelete AND pubtruncate AND CASE
                        WHEN NOT pubviaroot THEN t.relkind <> 'p'
                        WHEN puballtables THEN NOT t.relispartition
                        ELSE NOT EXISTS (SELECT FROM routes WHERE through <> t.oid) END,
                    'options', (to_jsonb(p) - 'version')::text,
                    'version', version,
                    'listed', yes,
                    'routes', ARRAY(SELECT route FROM routes WHERE listing OR NOT yes
                        UNION SELECT 'link ' || i.xmin FROM above JOIN pg_inherits i ON inhrelid = above.oid
                        WHERE t.relispartition AND NOT yes AND NOT puballtables),
                    'withdrawn', CASE WHEN NOT pubinsert THEN obj_description(p.oid, 'pg_publication') END) FROM p, listed),
                'columns', (SELECT coalesce(json_object_agg(attname, json_build_object(
                    'number', attnum, 'type', atttypid || ' ' || atttypmod, 'version', version,
                    'spelling', (SELECT coalesce(json_object_agg(item, form), '{}') FROM spelling WHERE number = attnum))), '{}')
                    FROM columns),
                'leaves', (SELECT coalesce(json_object_agg(l.oid, json_build_array(
                    links, l.relfilenode::int8,
                    coalesce((SELECT x.relfilenode::int8 FROM pg_index JOIN pg_class x ON x.oid = indexrelid
                              WHERE indrelid = l.oid AND indisprimary), 0),
                    l.reltoastrelid::int8)), '{}') FROM leaves l))::text
            FROM t LEFT JOIN pg_constraint k ON conrelid = t.oid AND contype = 'p' AND NOT condeferrable""";

    /** Moving a table to another schema writes the row that says where it belongs. */
    private static final String THROUGH_SCHEMAS = """
            UNION ALL
            SELECT d.objid, false, n.oid || ' ' || d.xmin FROM p JOIN pg_publication_namespace n ON pnpubid = p.oid
            JOIN pg_depend d ON (d.refclassid, d.refobjid) = ('pg_namespace'::regclass, pnnspid)
            WHERE d.classid = 'pg_class'::regclass AND d.objid IN (SELECT oid FROM above)""";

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
        return pool
                .call(connection -> Connections.query(
                        connection,
                        FACTS.formatted(
                                Catalog.PARTITIONS,
                                Catalog.version(connection) >= Catalog.PUBLISHES_SCHEMAS ? THROUGH_SCHEMAS : ""),
                        row -> parse(row.getString(1)),
                        Catalog.oid(table),
                        publication))
                .stream()
                .findFirst();
    }

    private static TableFacts parse(String json) {
        try {
            return JSON.readValue(json, TableFacts.class);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}

package io.cdcstream.values;

import static io.cdcstream.values.TypeCase.UNREPRESENTABLE;

import io.cdcstream.testing.Feature;
import io.cdcstream.testing.SourceServer;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** The column types of PostgreSQL and of the extensions that come with it, each also as an array. */
final class PostgresTypes {
    static final String DEFINITIONS = """
            CREATE EXTENSION hstore; CREATE EXTENSION citext; CREATE EXTENSION cube; CREATE EXTENSION ltree;
            CREATE EXTENSION seg; CREATE EXTENSION isn;
            CREATE TYPE mood AS ENUM ('z', 'a,b', 'it''s', '', 'NULL');
            CREATE TYPE pair AS (at timestamptz, raw bytea, span interval, ratio float8);
            CREATE TYPE floatrange AS RANGE (subtype = float8);
            CREATE DOMAIN price AS numeric(6,1); CREATE DOMAIN feeling AS mood; CREATE DOMAIN scores AS int[]""";

    /** The server keeps them for itself, and takes no input for them. */
    static final List<String> INTERNAL = List.of(
            "gtsvector",
            "ghstore",
            "ltree_gist",
            "pg_ndistinct",
            "pg_dependencies",
            "pg_mcv_list",
            "pg_brin_bloom_summary",
            "pg_brin_minmax_multi_summary");

    private static final String PRINTED = "format('%s', @v)";
    private static final String NONE = "'" + UNREPRESENTABLE + "'";

    /** Types that arrive as PostgreSQL prints them, and whose text has no rule of ours to get wrong at random. */
    private static final String FIXED_VALUES = """
            "char" ~ a ~ \\ ~ é ~ \s
            oid ~ 0 ~ 4294967295 ~ 2147483648
            xid ~ 3 ~ 4294967295
            xid8 ~ 3 ~ 18446744073709551615
            cid ~ 0 ~ 7
            tid ~ (0,1) ~ (4294967295,65535)
            int2vector ~ 1 -2 3 ~ 4
            oidvector ~ 1 2 ~ 3
            pg_lsn ~ 0/0 ~ FFFFFFFF/FFFFFFFF ~ A/1
            pg_snapshot ~ 10:20:10,14
            txid_snapshot ~ 10:20:
            aclitem ~ =r/postgres
            refcursor ~ a b
            regclass ~ pg_class ~ information_schema.tables ~ 1
            regcollation ~ "C" ~ "POSIX"
            regconfig ~ english ~ simple
            regdictionary ~ simple ~ english_stem
            regnamespace ~ public ~ pg_catalog
            regoper ~ ||/ ~ |/
            regoperator ~ +(int4,int4) ~ -(NONE,int8)
            regproc ~ now ~ pi
            regprocedure ~ abs(int4) ~ now()
            regrole ~ postgres ~ pg_monitor
            regtype ~ int4 ~ mood ~ timestamptz[]
            xml ~ <a b="é">1</a> ~ <?xml version="1.0"?><a/> ~ text &amp; <b/>
            jsonpath ~ $.a[*] ? (@ > 1) ~ strict $."é"
            tsvector ~ b:1A a ~ 'it''s' 'a b' ~ \s
            tsquery ~ a & !b ~ a:* <-> b
            line ~ {1,-1,0.1}
            lseg ~ [(0.1,2),(3,1e300)]
            box ~ (1,2),(0.30000000000000004,4)
            path ~ [(1,2),(3,4)] ~ ((1,2),(3,4))
            polygon ~ ((0,0),(1,0.1),(0,1))
            circle ~ <(1,2),0.1>
            cidr ~ 10.0.0.0/8 ~ 10.0.0.0/16 ~ ::/0 ~ 1.2.3.4
            macaddr8 ~ 08:00:2b:01:02:03:04:05 ~ ff:ff:ff:ff:ff:ff
            int4range ~ empty ~ [1,5] ~ (,)
            int8range ~ (,9223372036854775806] ~ [0,1)
            numrange ~ [1.0,2.50) ~ (-Infinity,0]
            daterange ~ [2024-01-02,infinity) ~ [0044-03-15 BC,2024-01-02]
            tsrange ~ [2024-01-02 03:04:05.6,) ~ empty
            tstzrange ~ [2024-01-02 03:04:05.6+08,2025-01-01 00:00+00) ~ empty
            floatrange ~ [0.1,0.30000000000000004] ~ empty
            int4multirange ~ {} ~ {[1,2],[5,)}
            int8multirange ~ {[1,2]} ~ {}
            nummultirange ~ {[1.0,2),[3,4]} ~ {}
            datemultirange ~ {[2024-01-02,2024-02-01)} ~ {}
            tsmultirange ~ {[2024-01-02 03:04,)} ~ {}
            tstzmultirange ~ {[2024-01-02 03:04+08,)} ~ {}
            floatmultirange ~ {[0.1,0.2)} ~ {}
            mood ~ z ~ a,b ~ it's ~  ~ NULL
            feeling ~ z ~ a,b ~ it's
            pair ~ (,,,) ~ (2024-01-02 08:00+08,\\\\x01,1 day -00:00:01,0.30000000000000004) ~ (infinity,"",0,NaN)
            cube ~ (1,2),(3,0.1) ~ 5
            seg ~ 1 .. 2 ~ ~5.0
            ltree ~ a.b ~ a ~ B_1.c
            lquery ~ a.*{1,2}.b
            ltxtquery ~ a & b*
            ean13 ~ 4006381333931 ~ 9780306406157
            isbn ~ 0-306-40615-2 ~ 0-393-04002-X
            isbn13 ~ 9780306406157
            ismn ~ M-2306-7118-7
            ismn13 ~ 979-0-2306-7118-7
            issn ~ 0378-5955
            issn13 ~ 9770378595002
            upc ~ 036000291452
            """;

    private final List<TypeCase> cases = new ArrayList<>();

    private PostgresTypes() {}

    static List<TypeCase> of(SourceServer server, ZoneId zone) {
        PostgresTypes types = new PostgresTypes();
        types.numbers(server);
        types.times(server, zone);
        types.strings();
        types.others();
        return List.copyOf(types.cases);
    }

    private void numbers(SourceServer server) {
        listed(sample("bool", "@v::int", r -> "" + r.nextBoolean(), "t", "f"));
        for (int bytes : new int[] {2, 4, 8}) {
            BigInteger half = BigInteger.ONE.shiftLeft(8 * bytes - 1);
            listed(sample(
                    "int" + bytes,
                    PRINTED,
                    r -> "" + Randoms.integer(r, 8 * bytes, true),
                    "" + half.negate(),
                    "0",
                    "" + half.subtract(BigInteger.ONE)));
        }
        listed(sample(
                "float4",
                PRINTED,
                r -> "" + Randoms.anyFloat(r),
                "0.1",
                "-0",
                "1e-45",
                "3.4028235e38",
                "7.038531e-26",
                "NaN",
                "Infinity",
                "-Infinity"));
        listed(sample(
                "float8",
                PRINTED,
                r -> "" + Randoms.anyDouble(r),
                "0.1",
                "-0",
                "5e-324",
                "1.7976931348623157e308",
                "2e23",
                "NaN",
                "Infinity",
                "-Infinity"));
        List<int[]> sizes = new ArrayList<>(
                List.of(new int[][] {{1, 0}, {5, 5}, {12, 2}, {18, 0}, {18, 7}, {18, 18}, {19, 1}, {38, 30}}));
        if (server.supports(Feature.POSTGRES_15)) {
            sizes.addAll(List.of(new int[][] {{3, -2}, {2, 5}}));
        }
        String decimal = "CASE WHEN @v = 'NaN' THEN " + NONE + " ELSE @v::text END";
        for (int[] size : sizes) {
            String highest = new BigDecimal(new BigInteger("9".repeat(size[0])), size[1]).toPlainString();
            listed(sample(
                    "numeric(" + size[0] + "," + size[1] + ")",
                    decimal,
                    r -> Randoms.decimal(r, size[0], size[1], true),
                    "0",
                    highest,
                    "-" + highest,
                    BigDecimal.valueOf(-1, size[1]).toPlainString(),
                    "NaN"));
        }
        listed(sample("price", decimal, r -> Randoms.decimal(r, 6, 1, true), "0", "NaN"));
        listed(sample("numeric(50,10)", PRINTED, r -> Randoms.decimal(r, 50, 10, true), "0", "NaN"));
        listed(sample(
                "numeric",
                PRINTED,
                r -> Randoms.decimal(r, 60, r.nextInt(40), true),
                "1.0",
                "1.00",
                "1e200",
                "NaN",
                "Infinity",
                "-Infinity"));
        printed(sample(
                "money",
                PRINTED,
                r -> Randoms.decimal(r, 17, 2, true),
                "0",
                "-92233720368547758.08",
                "92233720368547758.07"));
    }

    private void times(SourceServer server, ZoneId zone) {
        listed(sample(
                "date",
                "CASE WHEN @v BETWEEN '0001-01-01' AND '9999-12-31' THEN to_char(@v::timestamp, 'YYYY-MM-DD') ELSE "
                        + NONE + " END",
                Randoms::date,
                "0001-01-01",
                "1500-03-01",
                "1582-10-10",
                "1969-12-31",
                "9999-12-31",
                "10000-01-01",
                "5874897-12-31",
                "0001-12-31 BC",
                "4714-11-24 BC",
                "infinity",
                "-infinity"));
        for (int scale : new int[] {0, 1, 3, 6}) {
            String nines = scale == 0 ? "" : "." + "9".repeat(scale);
            String oracle =
                    "CASE WHEN @v >= '0001-01-01' AND @v < '10000-01-01' THEN to_char(@v, 'YYYY-MM-DD HH24:MI:SS"
                            + (scale == 0 ? "" : ".FF" + scale) + "') ELSE " + NONE + " END";
            Function<Random, String> random = r -> Randoms.date(r) + " " + Randoms.clock(r, 24, scale);
            String[] boundaries = {
                "0001-01-01 00:00",
                "0001-01-02 00:00",
                "1500-03-01 00:00",
                "1900-01-01 00:00",
                "1969-12-31 23:59:59" + nines,
                "1999-12-31 23:59:59" + nines,
                "2024-03-10 02:30",
                "2024-03-10 07:00",
                "2024-11-03 06:30",
                "9999-12-31 23:59:59" + nines,
                "294276-12-30 00:00",
                "0044-03-15 12:00 BC",
                "infinity",
                "-infinity"
            };
            listed(sample("timestamp(" + scale + ")", oracle, random, boundaries));
            listed(sample(
                    "timestamptz(" + scale + ")",
                    oracle.replace("@v", "(@v AT TIME ZONE '" + zone + "')"),
                    random,
                    boundaries));
        }
        printed(sample("time", PRINTED, r -> Randoms.clock(r, 24, 6), "00:00", "23:59:59.999999", "24:00")
                .finishedBy(Texts::time));
        printed(sample(
                "timetz",
                "(@v AT TIME ZONE 'UTC')::time || 'Z'",
                r -> Randoms.clock(r, 24, 6) + (r.nextBoolean() ? "+" : "-") + Randoms.clock(r, 16, 0),
                "10:00+02",
                "24:00+00",
                "00:00+15:59:59",
                "23:59:59.999999-15:59"));
        String fields =
                "format('P%sY%sM%sDT%sH%sM%sS', extract(year FROM @v), extract(month FROM @v), extract(day FROM @v), extract(hour FROM @v), extract(minute FROM @v), trim_scale(extract(second FROM @v)))";
        List<String> spans = new ArrayList<>(List.of(
                "0",
                "1 mon",
                "-0.000001 s",
                "178000000 years",
                "-1 year +1 day -00:00:01.5",
                "2147483647 days",
                "122:53:10.476",
                "2000000000:00:00"));
        if (server.supports(Feature.POSTGRES_17)) {
            spans.addAll(List.of("infinity", "-infinity"));
        }
        printed(sample(
                "interval",
                "CASE WHEN isfinite(@v) THEN " + fields + " ELSE @v::text END",
                r -> Randoms.integer(r, 12, true) + " mons " + Randoms.integer(r, 12, true) + " days "
                        + (r.nextBoolean() ? "+" : "-") + Randoms.clock(r, 200, 6),
                spans.toArray(String[]::new)));
    }

    private void strings() {
        String[] awkward = {"", " ", "a", "a ", "A", "NULL", "\\N", "a\tb\n", "{\"}", "😀"};
        for (String type : List.of("text", "varchar(12)", "char(12)", "char(300)", "bpchar", "name")) {
            listed(sample(type, PRINTED, r -> Randoms.text(r, 12), awkward));
        }
        printed(sample("citext", PRINTED, r -> Randoms.text(r, 12), awkward));
        String[] documents = {"null", "{\"b\":  1, \"a\": 1.50, \"b\": 2}", "\"\\u00e9\"", "12345678.9"};
        listed(sample("json", PRINTED, r -> Randoms.json(r, 2), documents));
        listed(sample("jsonb", PRINTED, r -> Randoms.json(r, 2), documents));
        listed(sample(
                "uuid", PRINTED, r -> new UUID(r.nextLong(), r.nextLong()).toString(), new UUID(0, 0).toString()));
        printed(sample(
                "bytea",
                "translate(encode(@v, 'base64'), E'\\n', '')",
                r -> "\\x" + Randoms.hex(r, 0, 70),
                "\\x",
                "\\x00",
                "\\x5c"));
        printed(sample("bit(1)", "@v::int", r -> "" + r.nextInt(2), "0", "1"));
        for (int bits : new int[] {8, 9, 70}) {
            printed(sample("bit(" + bits + ")", PRINTED, r -> bits(r, bits, bits), "0".repeat(bits), "1".repeat(bits))
                    .finishedBy(Texts::bits));
        }
        printed(sample("varbit", PRINTED, r -> bits(r, 0, 70), "", "0", "00", "100000010")
                .finishedBy(Texts::bits));
    }

    private void others() {
        printed(sample(
                        "hstore",
                        "public.hstore_to_json(@v)",
                        r -> Randoms.several(
                                r,
                                0,
                                3,
                                ",",
                                () -> hstoreString(r) + "=>" + (r.nextInt(4) == 0 ? "NULL" : hstoreString(r))),
                        "",
                        "a=>NULL, b=>\"NULL\"")
                .asJson());
        printed(sample(
                        "point",
                        "json_build_object('coordinates', json_build_array(@v[0], @v[1]), 'type', 'Point', 'srid', 0)",
                        r -> "(" + Randoms.anyDouble(r) + "," + Randoms.anyDouble(r) + ")",
                        "(5,6)",
                        "(-0,1e300)")
                .asJson());
        printed(sample(
                "inet",
                PRINTED,
                r -> Randoms.several(r, 4, 4, ".", () -> "" + r.nextInt(256)) + "/" + r.nextInt(33),
                "10.0.0.1",
                "::ffff:1.2.3.4/120"));
        printed(sample("macaddr", PRINTED, r -> Randoms.hex(r, 6, 6), "000000000000"));
        for (String line : FIXED_VALUES.lines().toList()) {
            List<String> fields = List.of(line.split(" ~ ", -1));
            List<String> values = fields.subList(1, fields.size());
            printed(sample(fields.get(0), PRINTED, r -> Randoms.pick(r, values), values.toArray(String[]::new)));
        }
        String tree = "(SELECT prosqlbody FROM pg_proc WHERE prosqlbody IS NOT NULL ORDER BY oid LIMIT 1)";
        cases.add(new TypeCase("pg_node_tree", PRINTED, r -> tree, List.of(tree)));
        Function<Random, String> scores = r -> "{" + Randoms.several(r, 0, 4, ",", () -> "" + r.nextInt()) + "}";
        printed(sample("scores", "to_json(@v)", scores, "{}", "{1,NULL}", "[0:1]={7,8}"));
        cases.add(sample("int4[][]", PRINTED, r -> "{{" + r.nextInt() + "},{NULL}}", "{}", "{1}", "{{1,2},{3,4}}"));
    }

    /** Adds a type whose arrays arrive as {@code ARRAY<T>}. */
    private void listed(TypeCase element) {
        String unfit = element.type().startsWith("float") ? "x IN ('NaN', 'Infinity', '-Infinity')" : "x = " + NONE;
        withArray(element, """
                CASE WHEN array_ndims(@v) > 1 THEN %1$s ELSE (
                    SELECT CASE WHEN bool_or(%2$s) THEN %1$s ELSE coalesce(json_agg(x ORDER BY n)::text, '[]') END
                    FROM (SELECT CASE WHEN e IS NOT NULL THEN (%3$s)::text END x, n FROM unnest(@v) WITH ORDINALITY u (e, n)) s)
                END""".formatted(NONE, unfit, element.oracle().replace("@v", "e")));
    }

    /** Adds a type whose arrays arrive as PostgreSQL prints them. */
    private void printed(TypeCase element) {
        withArray(element, PRINTED);
    }

    private void withArray(TypeCase element, String oracle) {
        String first = element.boundaries().get(0);
        Function<String, String> array = elements -> "ARRAY[" + elements + "]::" + element.type() + "[]";
        List<String> boundaries = new ArrayList<>(List.of(
                array.apply(""),
                array.apply(first + ", NULL::" + element.type()),
                array.apply(String.join(", ", element.boundaries()))));
        if (!element.type().equals("scores")) {
            boundaries.add(array.apply("[" + first + "], [" + first + "]"));
        }
        cases.add(element);
        cases.add(new TypeCase(
                element.type() + "[]",
                oracle,
                r -> array.apply(
                        Randoms.several(r, 1, 4, ", ", () -> element.random().apply(r))),
                boundaries));
    }

    private static TypeCase sample(String type, String oracle, Function<Random, String> random, String... boundaries) {
        Function<String, String> literal = text -> "'" + text.replace("'", "''") + "'::" + type;
        return new TypeCase(
                type,
                oracle,
                random.andThen(literal),
                Stream.of(boundaries).map(literal).toList());
    }

    private static String bits(Random random, int least, int most) {
        return Randoms.several(random, least, most, "", () -> "" + random.nextInt(2));
    }

    private static String hstoreString(Random random) {
        return '"' + Randoms.text(random, 5).replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }
}

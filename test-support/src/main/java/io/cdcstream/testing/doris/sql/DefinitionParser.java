package io.cdcstream.testing.doris.sql;

import static io.cdcstream.testing.doris.storage.DorisError.require;

import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.ColumnType;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Partition;
import io.cdcstream.testing.doris.storage.TableDefinition;
import io.cdcstream.testing.doris.storage.TableDefinition.Model;
import io.cdcstream.testing.doris.storage.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the body of CREATE TABLE, and the parts of it that ALTER TABLE shares. */
public final class DefinitionParser {
    private static final Set<String> PROPERTIES = Set.of(
            "replication_num",
            "replication_allocation",
            "light_schema_change",
            "disable_auto_compaction",
            TableDefinition.MERGE_ON_WRITE,
            TableDefinition.SEQUENCE_COLUMN,
            TableDefinition.SEQUENCE_TYPE);

    private final Tokens tokens;
    private final String letters;

    /** A column, and whether it had the word KEY. */
    public record Declared(Column column, boolean key) {}

    public DefinitionParser(Tokens tokens, boolean unicodeNames) {
        this.tokens = tokens;
        this.letters = unicodeNames ? "\\p{L}" : "a-zA-Z";
    }

    /** Holds names to what every version from 2.1 on accepts. */
    public void checkName(String kind, String name) {
        require(
                name.matches("[%1$s][%1$s0-9_-]{0,63}".formatted(letters)),
                "Incorrect %s name '%s'".formatted(kind, name));
    }

    public TableDefinition table(int defaultReplicas) {
        List<Column> columns = tokens.list(this::column);
        tokens.accept("ENGINE = OLAP");
        Optional<Model> model = Arrays.stream(Model.values())
                .filter(each -> tokens.accept(each + " KEY"))
                .findFirst();
        List<String> keys = model.isPresent()
                ? tokens.list(tokens::name)
                : List.of(columns.get(0).name());
        String comment = tokens.accept("COMMENT") ? tokens.string() : "";
        Optional<String> partitionColumn = Optional.empty();
        List<Partition> partitions = new ArrayList<>();
        if (tokens.accept("PARTITION BY RANGE (")) {
            String name = tokens.name();
            partitionColumn = Optional.of(name);
            ColumnType type = columns.stream()
                    .filter(column -> column.id().equals(Column.id(name)))
                    .findFirst()
                    .orElseThrow(() -> new DorisError("Partition column[" + name + "] does not exist in column list"))
                    .type();
            tokens.expect(")");
            if (!tokens.accept("( )")) {
                tokens.list(() -> partitions.add(partition(type, partitions)));
            }
        }
        List<String> hashColumns = List.of();
        if (tokens.accept("DISTRIBUTED BY HASH")) {
            hashColumns = tokens.list(tokens::name);
        } else {
            tokens.accept("DISTRIBUTED BY RANDOM");
        }
        String buckets = !tokens.accept("BUCKETS") ? "10" : tokens.accept("AUTO") ? "AUTO" : "" + tokens.number();
        Map<String, String> properties = properties(defaultReplicas);
        Optional<ColumnType> sequenceType = Optional.ofNullable(properties.get(TableDefinition.SEQUENCE_TYPE))
                .map(type -> TypeParser.parse(new Tokens(type)));
        return new TableDefinition(
                        columns,
                        model.orElse(Model.DUPLICATE),
                        keys,
                        partitionColumn,
                        partitions,
                        hashColumns,
                        buckets,
                        comment,
                        properties,
                        sequenceType)
                .checked();
    }

    public String columnName() {
        String name = tokens.name();
        require(
                name.matches("[%1$s0-9_@\\s/][%1$s0-9_.+/?@#$%%^&*\"\\s,:-]{0,255}".formatted(letters))
                        && !Column.id(name).matches("(__doris_|mva?_).*"),
                "Incorrect column name '" + name + "'");
        return name;
    }

    public Column column() {
        Declared declared = columnOrKey();
        if (declared.key()) {
            throw DorisError.unknown("KEY in a new column");
        }
        return declared.column();
    }

    public Declared columnOrKey() {
        String name = columnName();
        ColumnType type = TypeParser.parse(tokens);
        boolean key = tokens.accept("KEY");
        String aggregation = Stream.of("SUM", "MIN", "MAX", "REPLACE")
                .filter(tokens::accept)
                .findFirst()
                .orElse("");
        boolean nullable = tokens.accept("NULL") || !tokens.accept("NOT NULL");
        String defaultValue = null;
        if (tokens.accept("DEFAULT " + Column.CURRENT_TIMESTAMP)) {
            defaultValue = Column.CURRENT_TIMESTAMP;
        } else if (!tokens.accept("DEFAULT NULL") && tokens.accept("DEFAULT")) {
            defaultValue = tokens.literal();
            require(Values.convert(defaultValue, type) != null, "Invalid default value for '" + name + "'");
        }
        String comment = tokens.accept("COMMENT") ? tokens.string() : "";
        return new Declared(new Column(name, type, nullable, defaultValue, aggregation, comment), key);
    }

    public Partition partition(ColumnType type, List<Partition> earlier) {
        tokens.expect("PARTITION");
        String name = tokens.name();
        if (tokens.accept("VALUES LESS THAN")) {
            return new Partition(
                    name,
                    earlier.isEmpty() ? null : earlier.get(earlier.size() - 1).until(),
                    bound(type));
        }
        tokens.expect("VALUES [");
        String from = bound(type);
        tokens.expect(",");
        String until = bound(type);
        tokens.expect(")");
        return new Partition(name, from, until);
    }

    private @Nullable String bound(ColumnType type) {
        if (tokens.accept("MAXVALUE") || tokens.accept("( MAXVALUE )")) {
            return null;
        }
        String value = Values.convert(tokens.list(tokens::literal).get(0), type);
        require(value != null, "Invalid range value format");
        return value;
    }

    private Map<String, String> properties(int defaultReplicas) {
        Map<String, String> properties = new LinkedHashMap<>();
        if (tokens.accept("PROPERTIES")) {
            tokens.list(this::property).forEach(entry -> properties.put(entry.getKey(), entry.getValue()));
        }
        if (!properties.containsKey("replication_allocation")) {
            properties.putIfAbsent("replication_num", Integer.toString(defaultReplicas));
        }
        for (String key : List.of("replication_num", "replication_allocation")) {
            String replicas = properties.remove(key);
            require(
                    replicas == null || replicas.matches("(tag.location.default: ?)?1"),
                    "replication num should be less than the number of available backends. replication num is "
                            + replicas + ", available backend num is 1");
        }
        return properties;
    }

    private Map.Entry<String, String> property() {
        String key = tokens.string();
        if (!PROPERTIES.contains(key)) {
            throw DorisError.unknown("the table property " + key);
        }
        tokens.expect("=");
        return Map.entry(key, tokens.string());
    }
}

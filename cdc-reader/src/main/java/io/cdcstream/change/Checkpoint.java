package io.cdcstream.change;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a reader needs to go on exactly where a batch ended. Its JSON is a stored format.
 *
 * @param sourceIdentity names the server whose log the position points into
 * @param position null if the log is not read ({@code offset=snapshot})
 * @param preparedTransactions the XA transactions that are prepared, and not yet committed or rolled back
 * @param landmark what its source recognises the log up to the position by; null if it needs or knows of nothing
 */
public record Checkpoint(
        String sourceIdentity,
        @Nullable Position position,
        List<Table> tables,
        List<String> preparedTransactions,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String landmark) {
    private static final int FORMAT_VERSION = 1;
    private static final String VERSION_FIELD = "formatVersion";
    private static final ObjectMapper JSON = new ObjectMapper();

    /**
     * A captured table.
     *
     * @param copy null once the table is copied, or if it never needed to be
     * @param joinsAt for a table that was added later, until the position has reached it: the boundary as of which the
     *     schema holds. What the log says about the table before that is passed over, and does not count as consumed.
     */
    public record Table(
            TableSchema schema,
            @Nullable Copy copy,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Map<String, String> joinsAt) {
        public Table(TableSchema schema, @Nullable Copy copy) {
            this(schema, copy, null);
        }

        public TableId id() {
            return schema.id();
        }

        public Table withCopy(@Nullable Copy other) {
            return new Table(schema, other, joinsAt);
        }
    }

    /**
     * How far a table's snapshot has come.
     *
     * @param finished merged where they touch, in key order
     * @param rows delivered so far
     * @param touchedKeys how many keys of the table's touched set count
     */
    public record Copy(List<KeyRange> finished, long rows, long touchedKeys) {
        public static final Copy NOT_STARTED = new Copy(List.of(), 0, 0);
    }

    public Checkpoint(
            String sourceIdentity, @Nullable Position position, List<Table> tables, List<String> preparedTransactions) {
        this(sourceIdentity, position, tables, preparedTransactions, null);
    }

    /** The checkpoint of a job that has delivered nothing. */
    public static Checkpoint first(
            String sourceIdentity, @Nullable Position position, List<TableSchema> schemas, boolean withSnapshot) {
        List<Table> tables = schemas.stream()
                .map(schema -> new Table(schema, withSnapshot ? Copy.NOT_STARTED : null))
                .toList();
        return new Checkpoint(sourceIdentity, position, tables, List.of());
    }

    /** The same place, with every table's copy as given. */
    public Checkpoint withCopies(@Nullable Copy copy) {
        List<Table> changed = tables.stream().map(table -> table.withCopy(copy)).toList();
        return withTables(changed);
    }

    /**
     * The same place with other tables. One may be left out, or have its copy begun again, only while the position has
     * consumed nothing, since those changes are counted.
     */
    public Checkpoint withTables(List<Table> others) {
        return new Checkpoint(sourceIdentity, position, others, preparedTransactions, landmark);
    }

    public Optional<Table> table(TableId id) {
        return tables.stream().filter(table -> table.id().equals(id)).findFirst();
    }

    public boolean copying() {
        return tables.stream().anyMatch(table -> table.copy() != null);
    }

    /** Whether nothing is left to read, as after {@code offset=snapshot}. */
    public boolean finished() {
        return position == null && !copying();
    }

    public String toJson() {
        ObjectNode json = JSON.createObjectNode().put(VERSION_FIELD, FORMAT_VERSION);
        return json.setAll(JSON.<ObjectNode>valueToTree(this)).toString();
    }

    public static Checkpoint fromJson(String text) {
        try {
            JsonNode json = JSON.readTree(text);
            int version = json.path(VERSION_FIELD).asInt();
            if (version != FORMAT_VERSION || !(json instanceof ObjectNode fields)) {
                throw new CdcException(
                        ErrorCode.INTERNAL,
                        "The checkpoint has format %d, and this release reads format %d."
                                .formatted(version, FORMAT_VERSION),
                        "Run the release that wrote it, or a later one.");
            }
            fields.remove(VERSION_FIELD);
            return JSON.treeToValue(fields, Checkpoint.class);
        } catch (JsonProcessingException e) {
            throw new CdcException(
                    ErrorCode.INTERNAL,
                    "The checkpoint is damaged: " + e.getOriginalMessage() + ".",
                    "Restore the data folder from a backup, or create the job again.",
                    e);
        }
    }
}

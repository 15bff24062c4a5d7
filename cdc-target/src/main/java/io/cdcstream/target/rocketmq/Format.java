package io.cdcstream.target.rocketmq;

import com.fasterxml.jackson.core.JsonGenerator;
import io.cdcstream.change.Operation;
import io.cdcstream.change.Position;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.Rows;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Writes the body of a message. */
sealed interface Format permits DebeziumFormat, CanalFormat {
    /**
     * What all messages tell.
     *
     * @param millis when the source committed it, or else when it was read
     * @param place where in the log; null for a copied row and a schema change
     */
    record Heading(
            Subject subject,
            long position,
            long millis,
            @Nullable Position place) {}

    /** One row of a batch's old or new images. */
    record Image(Rows rows, int row) {
        ColumnVector vector(Field field) {
            return rows.vector(field.index());
        }

        boolean lacks(Field field) {
            return vector(field).state(row) == ColumnVector.State.ABSENT;
        }
    }

    /** {@code before} is null also for an update whose old row the source does not log */
    void row(JsonGenerator json, Heading heading, Operation operation, @Nullable Image before, @Nullable Image after)
            throws IOException;

    void truncation(JsonGenerator json, Heading heading) throws IOException;

    /** The heading's subject has the new columns. */
    void schemaChange(JsonGenerator json, Heading heading, String statement) throws IOException;

    static void keyNames(JsonGenerator json, String name, Subject subject) throws IOException {
        json.writeArrayFieldStart(name);
        for (int column : subject.schema().key()) {
            json.writeString(subject.schema().columns().get(column).name());
        }
        json.writeEndArray();
    }
}

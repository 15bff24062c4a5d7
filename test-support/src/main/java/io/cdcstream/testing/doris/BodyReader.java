package io.cdcstream.testing.doris;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.cdcstream.testing.doris.storage.Column;
import io.cdcstream.testing.doris.storage.DorisError;
import io.cdcstream.testing.doris.storage.Sink;
import io.cdcstream.testing.doris.storage.Values;
import io.cdcstream.testing.doris.wire.HttpExchange;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Splits the body of a Stream Load into rows of text fields, and rejects the lines that cannot be read. */
final class BodyReader {
    /** An input field. In a JSON line without its key, it takes the default of the column of its name. */
    record Field(String name, Optional<Column> column) {}

    private final List<Field> fields;
    private final boolean json;
    private final String separator;

    BodyReader(HttpExchange request, List<Field> fields) {
        this.fields = fields;
        this.json = request.header("format").orElse("csv").equalsIgnoreCase("json");
        this.separator = request.header("column_separator").orElse("\t");
        if (json && request.header("read_json_by_line").isEmpty()) {
            throw DorisError.unknown("JSON without read_json_by_line");
        }
    }

    List<List<@Nullable String>> read(byte[] body, Sink sink) {
        List<List<@Nullable String>> rows = new ArrayList<>();
        int start = 0;
        for (int end = 0; end <= body.length; end++) {
            if (end == body.length || body[end] == '\n') {
                if (end > start) {
                    line(ByteBuffer.wrap(body, start, end - start), sink).ifPresent(rows::add);
                }
                start = end + 1;
            }
        }
        return rows;
    }

    private Optional<List<@Nullable String>> line(ByteBuffer bytes, Sink sink) {
        String line = UTF_8.decode(bytes.duplicate()).toString();
        try {
            UTF_8.newDecoder().decode(bytes);
            return Optional.of(json ? object(Values.JSON.readTree(line)) : separated(line));
        } catch (CharacterCodingException e) {
            sink.reject("Unable to display, only support csv data in utf8 codec", line);
        } catch (JsonProcessingException e) {
            sink.reject("Parse json data for JsonDoc failed", line);
        } catch (DorisError e) {
            sink.reject(String.valueOf(e.getMessage()), line);
        }
        return Optional.empty();
    }

    private List<@Nullable String> object(JsonNode object) {
        DorisError.require(
                fields.stream().anyMatch(field -> object.has(field.name())),
                "There is no column matching jsonpaths in the json file");
        List<@Nullable String> row = new ArrayList<>();
        for (Field field : fields) {
            JsonNode value = object.get(field.name());
            // The delete sign has a default, but the reader of older versions does not apply it.
            row.add(
                    value != null
                            ? Values.text(value)
                            : field.column()
                                    .filter(column -> !column.equals(Column.DELETE_SIGN))
                                    .map(Column::valueWhenLeftOut)
                                    .orElse(null));
        }
        return row;
    }

    private List<@Nullable String> separated(String line) {
        List<@Nullable String> row = new ArrayList<>();
        for (String value : line.split(Pattern.quote(separator), -1)) {
            row.add(value.equals("\\N") ? null : value);
        }
        DorisError.require(
                row.size() == fields.size(),
                "actual column number in csv file is %s than schema column number"
                        .formatted(row.size() < fields.size() ? "less" : "more"));
        return row;
    }
}

package io.cdcstream.udtf.engine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.Arguments;
import io.cdcstream.tvf.OnTruncate;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The argument {@code properties}: the parameters of {@code cdc_stream} as a JSON object. */
record CallProperties(KeyValues values) {
    static final String OFFSET = "offset";
    private static final int MOST_CHARACTERS = 1 << 20;
    private static final String EXAMPLE = "Give an object such as {\"type\": \"mysql\", \"jdbc_url\": ...}.";
    /** SQL turns the \n in a certificate into a line break before we see it. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .build();

    static CallProperties parse(String text) {
        if (text.isBlank()) {
            throw invalid("properties is NULL or empty.", EXAMPLE + " If it is made by concat, one part is NULL.");
        }
        if (text.length() > MOST_CHARACTERS) {
            throw invalid("properties is longer than %d characters.".formatted(MOST_CHARACTERS), EXAMPLE);
        }
        try (JsonParser json = JSON.createParser(text)) {
            List<Map.Entry<String, String>> entries = new ArrayList<>();
            boolean isObject = json.nextToken() == JsonToken.START_OBJECT;
            while (isObject && json.nextToken() == JsonToken.FIELD_NAME) {
                entries.add(Map.entry(json.currentName(), value(json, text)));
            }
            if (!isObject || json.nextToken() != null) {
                throw invalid("properties is not one JSON object.", EXAMPLE);
            }
            return new CallProperties(new KeyValues(entries));
        } catch (JsonProcessingException e) {
            // The parser's own message quotes the text, which may be a password.
            JsonLocation at = Objects.requireNonNullElse(e.getLocation(), JsonLocation.NA);
            throw invalid(
                    "properties is not valid JSON at line %d, column %d.".formatted(at.getLineNr(), at.getColumnNr()),
                    "Use plain double quotes, and double each backslash inside a SQL string. An offset needs no quotes around its braces.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String value(JsonParser json, String text) throws IOException {
        String key = json.currentName();
        JsonToken token = json.nextToken();
        if (token == JsonToken.START_OBJECT && KeyValues.normalize(key).equals(OFFSET)) {
            int start = (int) json.currentTokenLocation().getCharOffset();
            json.skipChildren();
            return text.substring(start, (int) json.currentTokenLocation().getCharOffset() + 1);
        }
        if (token == JsonToken.VALUE_NULL || !token.isScalarValue()) {
            throw invalid(
                    "The value of '%s' in properties is not a string, a number, true or false.".formatted(key),
                    "Give one of those, or leave the parameter out.");
        }
        return json.getText();
    }

    Optional<String> find(String key) {
        return values.entries().stream()
                .filter(entry -> KeyValues.normalize(entry.getKey()).equals(key))
                .map(entry -> KeyValues.strip(entry.getValue()))
                .findFirst();
    }

    CallProperties without(String key) {
        return new CallProperties(new KeyValues(values.entries().stream()
                .filter(entry -> !KeyValues.normalize(entry.getKey()).equals(key))
                .toList()));
    }

    CallProperties withDefault(String key, String value) {
        return find(key).isPresent()
                ? this
                : new CallProperties(
                        new KeyValues(Stream.concat(values.entries().stream(), Stream.of(Map.entry(key, value)))
                                .toList()));
    }

    Arguments forChanges() {
        return check((arguments, report) -> {
            if (arguments.offset().copiesTables()) {
                report.refuse(
                        "Invalid value for key 'offset': cdc_changes reads only the log.",
                        "Copy the table with cdc_splits and cdc_snapshot, then give the offset that the splits name.");
            }
        });
    }

    Arguments forCopy() {
        return withDefault(OFFSET, "initial").check((arguments, report) -> {
            if (!arguments.offset().copiesTables()) {
                report.refuse(
                        "Invalid value for key 'offset': a copy reads the table as it is now.",
                        "Leave it out, or give snapshot for a copy that no changes will follow.");
            }
        });
    }

    private Arguments check(BiConsumer<Arguments, Report> ofFunction) {
        if (find("type").filter("mongodb"::equalsIgnoreCase).isPresent()
                || find("uri").isPresent()) {
            throw invalid(
                    "The plugin reads MySQL and PostgreSQL, but not MongoDB.",
                    "Create a job on a cdc-stream server instead.");
        }
        SourceType type =
                find("type").filter("postgres"::equalsIgnoreCase).isPresent() ? SourceType.POSTGRES : SourceType.MYSQL;
        CallProperties complete = withDefault("driver_url", "bundled")
                .withDefault("driver_class", type.driverClass())
                .withDefault("include_delete_sign", "true");
        Report report = new Report();
        // As for a job, which allows every offset.
        Arguments arguments = Arguments.parse(complete.values(), Arguments.Use.JOB, report);
        ofFunction.accept(arguments, report);
        checkForPlugin(arguments, report);
        report.throwIfRefused();
        return arguments;
    }

    private static void checkForPlugin(Arguments arguments, Report report) {
        SourceSettings source = arguments.source();
        String driverClass = source.driverClass().replace("com.mysql.jdbc.", "com.mysql.cj.jdbc.");
        if (source.driverUrl().matches("(?s).*[/\\\\:].*")
                || !driverClass.equals(source.type().driverClass())) {
            report.refuse("The plugin uses only the drivers in its jar.", "Leave driver_url and driver_class out.");
        }
        if (!arguments.deleteSign()) {
            report.refuse("The plugin's rows always have the delete sign.", "Leave include_delete_sign out.");
        }
        if (arguments.onTruncate() == OnTruncate.APPLY) {
            report.refuse(
                    "Invalid value for key 'on_truncate': a function has no target to empty.", "Give ignore or stop.");
        }
        if (source.type() == SourceType.POSTGRES
                && arguments.offset().readsLog()
                && (source.slot() == null || source.publication() == null)) {
            report.refuse(
                    "slot_name and publication_name are required, since only a slot of yours keeps the log between calls.",
                    "Run CREATE PUBLICATION <name> FOR TABLE <table>, then SELECT pg_create_logical_replication_slot('<name>', 'pgoutput'), and name both.");
        }
    }

    private static CdcException invalid(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }
}

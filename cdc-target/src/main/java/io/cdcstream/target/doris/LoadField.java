package io.cdcstream.target.doris;

import io.cdcstream.data.Column;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.target.ImageCursor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A field of the lines that {@link LoadRoute} sends. It judges the values of one input column, and writes them. */
final class LoadField {
    private final Mapping mapping;
    private final JsonLines.Name name;
    private final int input;

    /** Null for a private field, which expressions read. */
    private final @Nullable DorisColumn column;

    private final @Nullable String placeholder;
    private final boolean holdsAll;

    /** In bytes. Negative if the column is not for text. */
    private final int longestText;

    /** Null unless Doris could change the value without strict mode objecting. */
    private final @Nullable Misreadings misreadings;

    LoadField(Mapping mapping, String name, Column input, @Nullable DorisColumn column) {
        this.mapping = mapping;
        this.name = new JsonLines.Name(name);
        this.input = mapping.indexOf(input);
        this.column = column;
        this.placeholder = column == null ? null : column.placeholder();
        this.holdsAll = column == null || Fit.holdsAll(input.type(), column.type());
        this.longestText =
                column != null && Fit.isText(column.type()) ? column.type().precision() : -1;
        this.misreadings = column == null || column.isNested() ? new Misreadings(mapping) : null;
    }

    String name() {
        return name.text();
    }

    int input() {
        return input;
    }

    boolean isKey() {
        return column != null && column.key();
    }

    boolean fits(ImageCursor cursor) {
        ColumnVector vector = cursor.vector(input);
        int row = cursor.row();
        return column == null || goesAsItIs(vector, row) || convert(vector, row, column) != null;
    }

    /** Null if the value goes as it is. Throws if it does not fit. */
    @Nullable
    String judge(ImageCursor cursor) {
        if (misreadings != null) {
            misreadings.reject(cursor, input);
        }
        ColumnVector vector = cursor.vector(input);
        int row = cursor.row();
        if (column == null || goesAsItIs(vector, row)) {
            return null;
        }
        String converted = convert(vector, row, column);
        if (converted == null) {
            throw Fit.misfit(
                    cursor.describe(), vector.format(row), mapping.table().name(), column);
        }
        return converted;
    }

    /** Throws if the value does not fit. */
    void write(JsonLines json, ImageCursor cursor) throws IOException {
        ColumnVector vector = cursor.vector(input);
        String converted = misreadings == null && goesAsItIs(vector, cursor.row()) ? null : judge(cursor);
        if (converted == null) {
            json.name(name).value(vector, cursor.row());
        } else {
            json.name(name).string(converted);
        }
    }

    /** For a row that is deleted, where only the key counts. */
    void writePlaceholder(JsonLines json) throws IOException {
        json.name(name).string(placeholder);
    }

    private boolean goesAsItIs(ColumnVector vector, int row) {
        return vector.hasValue(row)
                ? holdsAll || (vector.hasText(row) && vector.textLength(row) <= longestText)
                : column == null || column.nullable();
    }

    private static @Nullable String convert(ColumnVector vector, int row, DorisColumn column) {
        String text = vector.format(row);
        return text == null ? null : Fit.convert(text, vector.type(), column.type());
    }
}

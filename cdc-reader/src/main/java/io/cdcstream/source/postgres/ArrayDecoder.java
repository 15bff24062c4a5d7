package io.cdcstream.source.postgres;

import static io.cdcstream.source.postgres.ValueDecoder.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.cdcstream.data.ColumnVector;
import io.cdcstream.data.DataType;

/** Turns PostgreSQL's text of an array into Doris's. One that {@code ARRAY<T>} cannot hold is unrepresentable as a whole. */
final class ArrayDecoder implements ValueDecoder {
    private final ValueDecoder elements;
    private final ColumnVector element;

    ArrayDecoder(DataType elementType, ValueDecoder elements) {
        this.elements = elements;
        this.element = new ColumnVector(elementType);
    }

    @Override
    public void decode(byte[] bytes, int from, int length, ColumnVector into) {
        String text = new String(bytes, from, length, UTF_8);
        StringBuilder json = new StringBuilder("[");
        // Bounds such as [0:2]= may come first.
        int first = text.indexOf('{') + 1;
        int last = text.length() - 1;
        require(first > 0 && text.charAt(last) == '}');
        boolean ambiguous = first > 1;
        for (int at = first; at < last; at++) {
            json.append(at == first ? "" : ", ");
            StringBuilder value = new StringBuilder();
            boolean quoted = text.charAt(at) == '"';
            if (quoted) {
                at = Renderings.unquote(text, at, value);
                require(at == last || text.charAt(at) == ',');
            }
            while (at < last && text.charAt(at) != ',') {
                value.append(text.charAt(at++));
            }
            if (!quoted && "NULL".contentEquals(value)) {
                json.append("null");
            } else if ((!quoted && value.charAt(0) == '{') || !appendElement(value.toString(), json)) {
                into.appendUnrepresentable(text);
                return;
            } else {
                ambiguous |= element.isAmbiguous(0);
            }
        }
        into.appendText(json.append(']').toString());
        if (ambiguous) {
            into.markAmbiguous();
        }
    }

    private boolean appendElement(String value, StringBuilder json) {
        byte[] bytes = value.getBytes(UTF_8);
        element.truncate(0);
        elements.decode(bytes, 0, bytes.length, element);
        String text = element.format(0);
        if (text == null
                || (element.type().storage() == DataType.Storage.DOUBLE && !Double.isFinite(element.getDouble(0)))) {
            return false;
        }
        switch (element.type().kind()) {
            case DATE, DATETIME, CHAR, VARCHAR, STRING -> {
                JsonStringEncoder.getInstance().quoteAsString(text, json.append('"'));
                json.append('"');
            }
            default -> json.append(text);
        }
        return true;
    }
}

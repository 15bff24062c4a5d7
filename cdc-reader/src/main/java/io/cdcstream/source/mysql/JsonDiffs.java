package io.cdcstream.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Applies what {@code binlog_row_value_options=PARTIAL_JSON} logs in place of a new document. It edits the printed text,
 * so that all which a change leaves alone stays exactly as the server prints it.
 */
final class JsonDiffs {
    private static final int REPLACE = 0;
    private static final int INSERT = 1;
    private static final int REMOVE = 2;
    private static final String SEPARATOR = ", ";
    private static final String COLON = ": ";
    /** One step of a path: a quoted name, a plain one, an index, or an index from the end. */
    private static final Pattern LEG = Pattern.compile(
            "\\.(\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.([^.\\[\"]++)|\\[([0-9]{1,10})]|\\[last(?: ?- ?([0-9]{1,10}))?]");

    private static final ObjectMapper JSON = new ObjectMapper();

    /** A member of an object or an element of an array, which has no key before its value. */
    private record Item(int start, int value, int end) {}

    private final StringBuilder text;

    private JsonDiffs(String document) {
        text = new StringBuilder(document);
    }

    static String apply(String document, ByteReader diffs) {
        JsonDiffs editor = new JsonDiffs(document);
        while (diffs.remaining() > 0) {
            int operation = diffs.u8();
            String path = diffs.text(diffs.packed());
            if (operation > REMOVE || !path.startsWith("$")) {
                throw ByteReader.damaged();
            }
            editor.edit(operation, path, operation == REMOVE ? "" : BinaryJson.toText(diffs.slice(diffs.packed())));
        }
        return editor.text.toString();
    }

    private void edit(int operation, String path, String value) {
        Item current = new Item(0, 0, text.length());
        Matcher leg = LEG.matcher(path);
        for (int at = 1; at < path.length(); at = leg.end()) {
            if (!leg.region(at, path.length()).lookingAt()) {
                throw ByteReader.damaged();
            }
            String key = leg.group(1) != null ? leg.group(1) : leg.group(2) != null ? '"' + leg.group(2) + '"' : "";
            if (text.charAt(current.value()) != (key.isEmpty() ? '[' : '{')) {
                if (key.isEmpty() && index(leg, 1) == 0) {
                    // To a path, any other value is an array that holds just that value.
                    continue;
                }
                throw ByteReader.damaged();
            }
            List<Item> items = items(current, !key.isEmpty());
            long index = key.isEmpty() ? index(leg, items.size()) : place(items, key);
            boolean exists = index >= 0
                    && index < items.size()
                    && (key.isEmpty() || keyOf(items.get((int) index)).equals(key));
            boolean last = leg.end() == path.length();
            if (last && operation == INSERT && (key.isEmpty() || !exists)) {
                int place = (int) Math.max(0, Math.min(index, items.size()));
                insert(current, items, place, key.isEmpty() ? value : key + COLON + value);
                return;
            } else if (!exists) {
                throw ByteReader.damaged();
            } else if (last && operation == REMOVE) {
                remove(items, (int) index);
                return;
            }
            current = items.get((int) index);
        }
        if (operation != REPLACE) {
            throw ByteReader.damaged();
        }
        text.replace(current.value(), current.end(), value);
    }

    private static long index(Matcher leg, int size) {
        return leg.group(3) != null
                ? Long.parseLong(leg.group(3))
                : size - 1 - (leg.group(4) == null ? 0 : Long.parseLong(leg.group(4)));
    }

    private void insert(Item container, List<Item> items, int place, String item) {
        if (place < items.size()) {
            text.insert(items.get(place).start(), item + SEPARATOR);
        } else {
            text.insert(container.end() - 1, items.isEmpty() ? item : SEPARATOR + item);
        }
    }

    private void remove(List<Item> items, int index) {
        Item item = items.get(index);
        if (index + 1 < items.size()) {
            text.delete(item.start(), items.get(index + 1).start());
        } else {
            text.delete(index == 0 ? item.start() : items.get(index - 1).end(), item.end());
        }
    }

    /** Where the key is or belongs. MySQL orders keys by their length in bytes, and then by those bytes. */
    private int place(List<Item> members, String key) {
        byte[] wanted = unquote(key);
        int low = 0;
        for (int high = members.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            byte[] other = unquote(keyOf(members.get(middle)));
            if ((other.length == wanted.length ? Arrays.compareUnsigned(other, wanted) : other.length - wanted.length)
                    < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private String keyOf(Item member) {
        return text.substring(member.start(), member.value() - COLON.length());
    }

    private static byte[] unquote(String key) {
        try {
            return JSON.readValue(key, String.class).getBytes(UTF_8);
        } catch (JsonProcessingException e) {
            throw ByteReader.damaged();
        }
    }

    private List<Item> items(Item container, boolean keyed) {
        List<Item> items = new ArrayList<>();
        for (int start = container.value() + 1; start < container.end() - 1; ) {
            int value = keyed ? endOfString(start) + COLON.length() : start;
            int end = endOfValue(value);
            items.add(new Item(start, value, end));
            start = end + SEPARATOR.length();
        }
        return items;
    }

    /** For a value inside an object or an array. */
    private int endOfValue(int start) {
        int at = start;
        for (int depth = 0; depth > 0 || ",]}".indexOf(text.charAt(at)) < 0; ) {
            char c = text.charAt(at);
            depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
            at = c == '"' ? endOfString(at) : at + 1;
        }
        return at;
    }

    private int endOfString(int start) {
        int at = start + 1;
        while (text.charAt(at) != '"') {
            at += text.charAt(at) == '\\' ? 2 : 1;
        }
        return at + 1;
    }
}

package io.cdcstream.change;

import java.util.List;

/**
 * Primary keys from {@code from} up to but not including {@code to}, in the server's order.
 *
 * <p>A bound has one text for each key column, which only the source interprets. An empty bound is an open end.
 */
public record KeyRange(List<String> from, List<String> to) {
    public static final KeyRange ALL = new KeyRange(List.of(), List.of());

    public KeyRange {
        from = List.copyOf(from);
        to = List.copyOf(to);
    }
}

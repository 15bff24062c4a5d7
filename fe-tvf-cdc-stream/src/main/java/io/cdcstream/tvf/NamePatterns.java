package io.cdcstream.tvf;

import io.cdcstream.change.TableId;
import io.cdcstream.sql.KeyValues;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A list of names, in which {@code *} stands for any text. Letter case counts, as it does in the sources' catalogs. */
public record NamePatterns(List<Name> entries) {
    static final NamePatterns NONE = new NamePatterns(List.of());

    /** One name or pattern. */
    public record Name(String text) {
        /** Without the blanks and quotes around it, which belong to no name that people mean. */
        static Name of(String typed) {
            return new Name(KeyValues.strip(typed).replaceAll("(?s)^([`\"'])([^`\"']+)\\1$", "$2"));
        }

        boolean isPattern() {
            return text.contains("*");
        }

        /** With a dot, it may also name the table's namespace. */
        boolean matches(TableId table) {
            return matches(table.name()) || (text.contains(".") && matches(table.toString()));
        }

        /** No regular expression, which would take exponential time over many stars. */
        boolean matches(String name) {
            String[] parts = text.split("\\*", -1);
            if (parts.length == 1 || !name.startsWith(parts[0])) {
                return name.equals(text);
            }
            int from = parts[0].length();
            for (int i = 1; i < parts.length - 1; i++) {
                int found = name.indexOf(parts[i], from);
                if (found < 0) {
                    return false;
                }
                from = found + parts[i].length();
            }
            return name.substring(from).endsWith(parts[parts.length - 1]);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    /** Empty if the text names nothing. */
    static Optional<NamePatterns> parse(String text) {
        List<Name> names = Arrays.stream(text.split("[,\uFF0C\\r\\n]"))
                .map(Name::of)
                .filter(name -> !name.text().isEmpty())
                .distinct()
                .toList();
        return names.isEmpty() ? Optional.empty() : Optional.of(new NamePatterns(names));
    }

    boolean isEmpty() {
        return entries.isEmpty();
    }

    boolean mayBeSeveral() {
        return entries.size() > 1 || entries.stream().anyMatch(Name::isPattern);
    }

    boolean matches(String name) {
        return entries.stream().anyMatch(entry -> entry.matches(name));
    }

    boolean matches(TableId table) {
        return entries.stream().anyMatch(entry -> entry.matches(table));
    }

    /** Whether the table is named in full, rather than by a pattern. */
    boolean spellsOut(TableId table) {
        return entries.stream().anyMatch(entry -> !entry.isPattern() && entry.matches(table));
    }

    @Override
    public String toString() {
        return String.join(", ", entries.stream().map(Name::text).toList());
    }
}

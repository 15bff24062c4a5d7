package io.cdcstream.server.cli;

import static java.util.stream.Collectors.joining;

import io.cdcstream.data.Column;
import io.cdcstream.data.DataType;
import io.cdcstream.sql.Result;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/** Prints a result set as it arrives, in one of the mysql client's three layouts. */
final class ResultPrinter {
    /** Column widths come from this much of the result, so that memory does not grow with the rest. */
    private static final int MEASURED_CHARACTERS = 1 << 20;

    private static final int ROWS_BETWEEN_CHECKS = 1024;

    private final PrintWriter out;
    private final List<Column> columns;
    private final Result.Cursor cursor;
    private long count;

    enum Layout {
        TABLE,
        VERTICAL,
        TABS;

        static Layout of(SqlFile.Entry entry, boolean tables) {
            if (entry.vertical()) {
                return VERTICAL;
            }
            return tables ? TABLE : TABS;
        }
    }

    private ResultPrinter(PrintWriter out, Result.Table table) {
        this.out = out;
        this.columns = table.columns();
        this.cursor = table.cursor();
    }

    static void print(PrintWriter out, Result.Table table, Layout layout) throws IOException {
        ResultPrinter printer = new ResultPrinter(out, table);
        switch (layout) {
            case TABLE -> printer.table();
            case VERTICAL -> printer.vertical();
            case TABS -> printer.tabs();
        }
        printer.checkOutput();
    }

    private void tabs() throws IOException {
        out.println(names().stream().map(ResultPrinter::escape).collect(joining("\t")));
        for (List<String> row = next(); row != null; row = next()) {
            out.println(row.stream().map(ResultPrinter::escape).collect(joining("\t")));
        }
    }

    private void vertical() throws IOException {
        List<String> names = harmless(names());
        int width = names.stream().mapToInt(ResultPrinter::width).max().orElse(0);
        String stars = "*".repeat(27);
        for (List<String> row = next(); row != null; row = next()) {
            out.println(stars + " " + count + ". row " + stars);
            for (int i = 0; i < row.size(); i++) {
                out.println(pad(names.get(i), width, true) + ": " + Console.harmless(row.get(i)));
            }
        }
    }

    private void table() throws IOException {
        List<String> names = harmless(names());
        int[] widths = names.stream().mapToInt(ResultPrinter::width).toArray();
        List<List<String>> measured = new ArrayList<>();
        List<String> row = next();
        for (long characters = 0; row != null && characters < MEASURED_CHARACTERS; row = next()) {
            List<String> cells = harmless(row);
            measured.add(cells);
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], width(cells.get(i)));
                characters += cells.get(i).length() + 8;
            }
        }
        String rule =
                Arrays.stream(widths).mapToObj(width -> "-".repeat(width + 2)).collect(joining("+", "+", "+"));
        out.println(rule);
        tableRow(names, widths, false);
        out.println(rule);
        measured.forEach(cells -> tableRow(cells, widths, true));
        for (; row != null; row = next()) {
            tableRow(harmless(row), widths, true);
        }
        if (count > 0) {
            out.println(rule);
        }
        out.println(count == 1 ? "1 row" : count + " rows");
    }

    /** A value with line breaks takes several lines of its column. */
    private void tableRow(List<String> cells, int[] widths, boolean alignNumbers) {
        List<String[]> lines = cells.stream().map(cell -> cell.split("\n", -1)).toList();
        int height = lines.stream().mapToInt(cell -> cell.length).max().orElse(1);
        for (int line = 0; line < height; line++) {
            StringJoiner text = new StringJoiner(" | ", "| ", " |");
            for (int i = 0; i < widths.length; i++) {
                String part = line < lines.get(i).length ? lines.get(i)[line] : "";
                text.add(pad(
                        part, widths[i], alignNumbers && isNumber(columns.get(i).type())));
            }
            out.println(text);
        }
    }

    private @Nullable List<String> next() throws IOException {
        List<? extends @Nullable String> row = cursor.next();
        if (row == null) {
            return null;
        }
        if (++count % ROWS_BETWEEN_CHECKS == 0) {
            checkOutput();
        }
        return row.stream().map(value -> Objects.toString(value, "NULL")).toList();
    }

    private void checkOutput() throws IOException {
        if (out.checkError()) {
            throw new IOException("Cannot write the result: standard output is closed or full.");
        }
    }

    private List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    private static boolean isNumber(DataType type) {
        return switch (type.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INT, BIGINT, LARGEINT, FLOAT, DOUBLE, DECIMAL -> true;
            default -> false;
        };
    }

    private static List<String> harmless(List<String> cells) {
        return cells.stream()
                .map(cell -> Console.harmless(cell).replace("\t", "\\t"))
                .toList();
    }

    private static String escape(String value) {
        return value.replace("\\", "\\\\")
                .replace("\t", "\\t")
                .replace("\n", "\\n")
                .replace("\0", "\\0");
    }

    private static String pad(String text, int width, boolean right) {
        String blanks = " ".repeat(Math.max(0, width - width(text)));
        return right ? blanks + text : text + blanks;
    }

    /** In terminal cells, of which a Chinese character takes two. */
    private static int width(String text) {
        return text.lines()
                .mapToInt(line -> new AttributedString(line).columnLength())
                .max()
                .orElse(0);
    }
}

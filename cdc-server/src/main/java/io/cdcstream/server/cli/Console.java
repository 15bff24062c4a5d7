package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.sql.Result;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;

/** Standard output for results; standard error for notes and, on a terminal, for status lines that are redrawn. */
final class Console {
    private static final String ESCAPE = "\u001B[";

    private final PrintWriter out;
    private final PrintWriter err;
    private final boolean terminal;
    private int statusLines;

    Console(PrintWriter out, PrintWriter err, boolean terminal) {
        this.out = out;
        this.err = err;
        this.terminal = terminal;
    }

    @SuppressWarnings("SystemConsoleNull") // The launcher keeps it null without a terminal, on any Java.
    static Console system() {
        return new Console(
                new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8),
                new PrintWriter(new FileOutputStream(FileDescriptor.err), false, UTF_8),
                System.console() != null);
    }

    boolean isTerminal() {
        return terminal;
    }

    synchronized void println(String line) {
        eraseStatus();
        out.println(line);
        out.flush();
    }

    /** Fails if standard output is closed or full. */
    synchronized void print(Result.Table table, ResultPrinter.Layout layout) throws IOException {
        eraseStatus();
        try {
            ResultPrinter.print(out, table, layout);
        } finally {
            out.flush();
        }
    }

    synchronized void note(String text) {
        eraseStatus();
        err.println(harmless(text));
        err.flush();
    }

    /** Replaces the last status lines. They are cut at the terminal's edge, since a wrapped one could not be erased. */
    synchronized void status(List<String> lines) {
        eraseStatus();
        err.print(ESCAPE + "?7l");
        lines.forEach(line -> err.println(harmless(line)));
        err.print(ESCAPE + "?7h");
        err.flush();
        statusLines = lines.size();
    }

    /** Spells out the control characters with which text could give commands to a terminal. */
    static String harmless(String text) {
        StringBuilder shown = new StringBuilder(text.length());
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c) && c != '\n' && c != '\t') {
                shown.append("\\x%02X".formatted((int) c));
            } else {
                shown.append(c);
            }
        }
        return shown.toString();
    }

    private void eraseStatus() {
        if (statusLines > 0) {
            err.print(ESCAPE + statusLines + "F" + ESCAPE + "J");
            err.flush();
            statusLines = 0;
        }
    }
}

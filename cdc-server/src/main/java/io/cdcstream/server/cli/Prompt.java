package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.sql.Lexer;
import io.cdcstream.sql.Token;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;

/** Reads statements from a terminal. The history stays in memory, since statements hold passwords. */
final class Prompt {
    private static final Pattern QUIT = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");

    private Prompt() {}

    static void run(SqlClient client, Console console) throws IOException, SQLException {
        console.note("End a statement with ; or \\G. Ctrl-C cancels it, and Ctrl-D or 'exit' leaves.");
        try (Terminal terminal = TerminalBuilder.builder().encoding(UTF_8).build()) {
            terminal.handle(Terminal.Signal.INT, signal -> client.cancel());
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .option(LineReader.Option.INSERT_TAB, true)
                    .build();
            for (String text = read(reader); text != null; text = read(reader)) {
                try {
                    client.run(SqlFile.typed(text));
                } catch (CommandFailure e) {
                    if (!client.isConnected()) {
                        throw e;
                    }
                    console.note("Error: " + e.getMessage());
                }
            }
        }
    }

    /** Null when the user leaves. */
    private static @Nullable String read(LineReader reader) {
        try {
            String text = reader.readLine("sql> ");
            if (QUIT.matcher(text).matches()) {
                return null;
            }
            while (!isComplete(text)) {
                text = String.join("\n", text, reader.readLine("  -> "));
            }
            return text;
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException e) {
            return null;
        }
    }

    /** Whether more lines could not help: the text ends a statement, or has a fault that should be shown now. */
    static boolean isComplete(String text) {
        return tokens(text)
                .map(Prompt::endsStatement)
                .orElseGet(() -> Stream.of("'", "\"", "`", "*/")
                        .noneMatch(closer -> tokens(text + "\n" + closer).isPresent()));
    }

    private static boolean endsStatement(List<Token> tokens) {
        int last = tokens.size() - 1;
        return last < 0
                || tokens.get(last).is(";")
                || (last > 0
                        && tokens.get(last - 1).is("\\")
                        && tokens.get(last).text().equals("G"));
    }

    private static Optional<List<Token>> tokens(String text) {
        try {
            return Optional.of(Lexer.tokenize(text));
        } catch (CdcException e) {
            return Optional.empty();
        }
    }
}

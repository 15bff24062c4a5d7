package io.cdcstream.server.cli;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.sql.Script;
import io.cdcstream.sql.TokenCursor;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The statements of a file, read and split as a whole, so that a fault in its text stops it before anything has run.
 *
 * @param name how errors refer to it; empty for text that the user has just typed
 */
record SqlFile(String name, List<Entry> entries) {
    private static final int MAX_BYTES = 64 << 20;
    private static final Pattern LINE_BREAK = Pattern.compile("\r\n?");
    private static final Pattern SYNTAX_ERROR = Pattern.compile("Syntax error on line ([0-9]+)");
    private static final char REPLACEMENT = 0xFFFD;

    /** {@code vertical} if it ends in \G, the mysql client's way to ask for one value a line. */
    record Entry(Script.Statement statement, boolean vertical) {
        String sql() {
            return statement.sql();
        }
    }

    static SqlFile read(Path file) {
        return parse(file.toString(), text(file));
    }

    /** The text of any file that a user saved. It may begin with a byte order mark. */
    static String text(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            return text(file.toString(), in);
        } catch (NoSuchFileException e) {
            throw new CommandFailure("There is no file %s.".formatted(file), e);
        } catch (IOException e) {
            String reason = e instanceof AccessDeniedException ? "Permission denied" : e.getMessage();
            throw new CommandFailure("Cannot read %s: %s.".formatted(file, reason), e);
        }
    }

    static SqlFile read(String name, InputStream in) throws IOException {
        return parse(name, text(name, in));
    }

    private static String text(String name, InputStream in) throws IOException {
        byte[] bytes = in.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw new CommandFailure("%s is larger than %d MB. Split it.".formatted(name, MAX_BYTES >> 20));
        }
        return decode(name, bytes);
    }

    /** Java has decoded such text already, and left a replacement character where it could not. */
    static SqlFile typed(String text) {
        if (text.indexOf(REPLACEMENT) >= 0) {
            throw new CommandFailure("The statement is not valid UTF-8. Set the terminal to UTF-8.");
        }
        return parse("", text);
    }

    /** A failure of one of the statements, named by its place in the file. */
    CommandFailure failure(Entry entry, String message) {
        return failure(name, entry.statement().line(), message);
    }

    String locate(Entry entry, String message) {
        return locate(name, entry.statement().line(), message);
    }

    private static CommandFailure failure(String name, int firstLine, String message) {
        Matcher syntax = SYNTAX_ERROR.matcher(message);
        if (!syntax.lookingAt()) {
            return new CommandFailure(locate(name, firstLine, message));
        }
        // The server counts lines from the start of the statement.
        int line = firstLine + Integer.parseInt(syntax.group(1)) - 1;
        return new CommandFailure(locate(name, line, "Syntax error on line " + line + message.substring(syntax.end())));
    }

    private static String locate(String name, int line, String message) {
        return name.isEmpty() ? message : name + ":" + line + ": " + message;
    }

    private static SqlFile parse(String name, String text) {
        List<Entry> entries = new ArrayList<>();
        try {
            Script.split(LINE_BREAK.matcher(text).replaceAll("\n")).forEach(statement -> add(statement, entries));
        } catch (CdcException e) {
            throw failure(name, 1, e.getMessage());
        }
        return new SqlFile(name, entries);
    }

    private static void add(Script.Statement statement, List<Entry> entries) {
        if (!statement.sql().contains("\\G")) {
            entries.add(new Entry(statement, false));
            return;
        }
        TokenCursor cursor = TokenCursor.of(statement.sql());
        while (!cursor.atEnd()) {
            int first = cursor.position();
            int line = statement.line() + cursor.peek().line() - 1;
            while (!cursor.atEnd() && !cursor.at("\\", "G")) {
                cursor.next();
            }
            String sql = cursor.text(first, cursor.position());
            boolean vertical = cursor.accept("\\", "G");
            if (!sql.isEmpty()) {
                entries.add(new Entry(new Script.Statement(sql, line), vertical));
            }
        }
    }

    /** The byte order mark stays in the text, and the lexer passes over it. */
    private static String decode(String name, byte[] bytes) {
        Charset charset = switch (HexFormat.of().formatHex(bytes, 0, Math.min(2, bytes.length))) {
            case "fffe" -> UTF_16LE;
            case "feff" -> UTF_16BE;
            default -> UTF_8;
        };
        CharsetDecoder decoder = charset.newDecoder();
        CharBuffer text = CharBuffer.allocate(bytes.length);
        boolean failed = decoder.decode(ByteBuffer.wrap(bytes), text, true).isError();
        String decoded = text.flip().toString();
        if (failed) {
            int line = (int) (decoded + "?").lines().count();
            throw failure(
                    name,
                    line,
                    ("The text on line %d is not valid %s; it may be GBK or another legacy encoding. Save the file as"
                                    + " UTF-8, for example with: iconv -f GBK -t UTF-8")
                            .formatted(line, charset.name()));
        }
        return decoded;
    }
}

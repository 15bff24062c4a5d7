package io.cdcstream.job.resource;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.thread.Cancellable;
import io.cdcstream.sql.Masking;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The folders and URLs from which a statement may have the server fetch a file. */
public final class AllowedLocations {
    private static final String ANYWHERE = "*";
    private static final String FLAG = "--allow-location";
    private static final int MOST_REDIRECTS = 5;
    private static final int TIMEOUT_MILLIS = 30_000;
    private static final Duration LONGEST_DOWNLOAD = Duration.ofMinutes(5);
    private static final Pattern ESCAPES_ITS_FOLDER = Pattern.compile("(?s).*(/\\.\\.([/;].*)?|\\\\.*)");

    private final boolean anywhere;
    private final List<Path> folders = new ArrayList<>();
    private final List<URI> prefixes = new ArrayList<>();

    public AllowedLocations(List<String> allowed) {
        anywhere = allowed.contains(ANYWHERE);
        for (String location : allowed) {
            if (isUrl(location)) {
                prefixes.add(url(location));
            } else if (!location.equals(ANYWHERE)) {
                if (location.isBlank()) {
                    throw refusal(FLAG + " is empty.", "Give a folder or the beginning of a URL.");
                }
                folders.add(path(location));
            }
        }
    }

    static boolean isUrl(String location) {
        return location.matches("(?is)https?://.*");
    }

    static boolean isPath(String location) {
        return location.matches("(?is)/.*|file:/.*|[a-z]:[\\\\/].*");
    }

    /** The content at an allowed path or URL. */
    byte[] fetch(String location, int mostBytes) {
        return Cancellable.leavingBehind(() -> read(location, mostBytes));
    }

    private byte[] read(String location, int mostBytes) {
        try {
            if (isUrl(location)) {
                return download(allowedUrl(location), mostBytes);
            }
            try (InputStream in = Files.newInputStream(allowedFile(location, List.of()))) {
                return readAtMost(in, mostBytes, location);
            }
        } catch (IOException e) {
            throw refusal(
                    "Cannot fetch %s: %s.".formatted(shown(location), Masking.url(e.toString())),
                    "Check the address, and try again.");
        }
    }

    /** Follows links first, so that one cannot lead out of an allowed folder. */
    Path allowedFile(String location, List<Path> alsoAllowed) {
        if (!isPath(location)) {
            throw refusal(
                    "%s is neither an absolute path nor an HTTP URL.".formatted(shown(location)),
                    "Begin it with /, file:///, http:// or https://.");
        }
        Path file = real(path(location));
        if (!anywhere
                && Stream.concat(folders.stream(), alsoAllowed.stream())
                        .map(AllowedLocations::real)
                        .noneMatch(file::startsWith)) {
            throw notAllowed(location);
        }
        if (!Files.isRegularFile(file)) {
            throw refusal("There is no file %s on the server's machine.".formatted(location), "Check the path.");
        }
        return file;
    }

    URI allowedUrl(String location) {
        URI url = url(location);
        if (!anywhere && prefixes.stream().noneMatch(prefix -> covers(prefix, url))) {
            throw notAllowed(location);
        }
        return url;
    }

    private static boolean covers(URI prefix, URI url) {
        String folder = prefix.getPath().endsWith("/") ? prefix.getPath() : prefix.getPath() + "/";
        return prefix.getScheme().equalsIgnoreCase(url.getScheme())
                && prefix.getHost().equalsIgnoreCase(url.getHost())
                && port(prefix) == port(url)
                && (url.getPath() + "/").startsWith(folder)
                && !ESCAPES_ITS_FOLDER.matcher(url.getPath()).matches();
    }

    private static int port(URI url) {
        return url.getPort() >= 0 ? url.getPort() : url.getScheme().equalsIgnoreCase("https") ? 443 : 80;
    }

    private byte[] download(URI first, int mostBytes) throws IOException {
        URI url = first;
        for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
            HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            try {
                int status = connection.getResponseCode();
                String next = connection.getHeaderField("Location");
                if (status == HttpURLConnection.HTTP_OK) {
                    byte[] content = readAtMost(connection.getInputStream(), mostBytes, first.toString());
                    if (content.length < connection.getContentLengthLong()) {
                        throw new EOFException("the download was cut short");
                    }
                    return content;
                }
                if (status / 100 != 3 || next == null) {
                    throw refusal(
                            "Cannot fetch %s: the answer was HTTP %d.".formatted(shown(url.toString()), status),
                            "Give a URL that needs no login.");
                }
                url = allowedUrl(url.resolve(uri(next)).toString());
            } finally {
                connection.disconnect();
            }
        }
        throw new IOException("too many redirects");
    }

    private static byte[] readAtMost(InputStream in, int mostBytes, String location) throws IOException {
        long deadline = System.nanoTime() + LONGEST_DOWNLOAD.toNanos();
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        byte[] buffer = new byte[1 << 16];
        for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
            content.write(buffer, 0, count);
            if (content.size() > mostBytes) {
                throw refusal(
                        "%s is larger than the limit of %d MB.".formatted(shown(location), mostBytes >> 20),
                        "Check that it is the right file.");
            }
            if (Thread.currentThread().isInterrupted() || System.nanoTime() - deadline > 0) {
                throw new IOException("the download was cancelled or took too long");
            }
        }
        return content.toByteArray();
    }

    private static URI url(String location) {
        URI url = uri(location);
        if (!isUrl(location) || url.getHost() == null || url.getUserInfo() != null || url.getPort() > 0xFFFF) {
            throw refusal(
                    "%s is not a plain HTTP URL.".formatted(shown(location)),
                    "Give one with a host, and without a user or password.");
        }
        return url;
    }

    private static URI uri(String location) {
        try {
            return new URI(location.replace(" ", "%20"));
        } catch (URISyntaxException e) {
            throw refusal("%s is not a valid URL: %s.".formatted(shown(location), e.getReason()), "Correct it.");
        }
    }

    private static Path path(String location) {
        try {
            boolean fileUrl = location.regionMatches(true, 0, "file:", 0, "file:".length());
            return (fileUrl ? Path.of(uri(location)) : Path.of(location))
                    .toAbsolutePath()
                    .normalize();
        } catch (IllegalArgumentException e) {
            throw refusal(
                    "%s is not a valid path.".formatted(shown(location)),
                    "Write it as /folder/file or file:///folder/file.");
        }
    }

    private static Path real(Path path) {
        try {
            return path.toRealPath();
        } catch (IOException absent) {
            Path parent = path.getParent();
            return parent == null ? path : real(parent).resolve(path.getFileName());
        }
    }

    private static String shown(String location) {
        return Masking.url(location);
    }

    private static CdcException notAllowed(String location) {
        return refusal(
                "%s is not allowed: it is not on the server's allow list.".formatted(shown(location)),
                "Start the server with %s and the folder or URL that holds it.".formatted(FLAG));
    }

    private static CdcException refusal(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }
}

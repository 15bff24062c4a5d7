package io.cdcstream.udtf;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/**
 * Loads classes from the folder {@code engine/} of the plugin's jar, and sees none of the backend's.
 *
 * <p>The jar is open only during calls. It is not read through {@code jar:} URLs, whose files are cached for the whole
 * JVM and closed by whichever query ends first.
 */
final class EngineLoader extends ClassLoader {
    private static final String FOLDER = "engine/";

    private @Nullable ZipFile jar;
    private int calls;

    EngineLoader() {
        super("cdc-stream-udtf", getPlatformClassLoader());
    }

    synchronized void open() throws IOException {
        if (calls == 0) {
            URL location =
                    EngineLoader.class.getProtectionDomain().getCodeSource().getLocation();
            try {
                jar = new ZipFile(Path.of(location.toURI()).toFile());
            } catch (URISyntaxException unescaped) {
                jar = new ZipFile(location.getPath());
            }
        }
        calls++;
    }

    synchronized void close() throws IOException {
        if (--calls == 0) {
            requireNonNull(jar).close();
            jar = null;
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = read(name.replace('.', '/') + ".class").orElseThrow(() -> new ClassNotFoundException(name));
        return defineClass(name, bytes, 0, bytes.length);
    }

    @Override
    protected @Nullable URL findResource(String name) {
        return read(name).map(bytes -> urlOf(name, bytes)).orElse(null);
    }

    @Override
    protected Enumeration<URL> findResources(String name) {
        return Collections.enumeration(Stream.ofNullable(findResource(name)).toList());
    }

    private synchronized Optional<byte[]> read(String name) {
        ZipEntry entry = jar == null ? null : jar.getEntry(FOLDER + name);
        if (entry == null) {
            return Optional.empty();
        }
        try (InputStream in = requireNonNull(jar).getInputStream(entry)) {
            return Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static URL urlOf(String name, byte[] content) {
        URLStreamHandler handler = new URLStreamHandler() {
            @Override
            protected URLConnection openConnection(URL url) {
                return new URLConnection(url) {
                    @Override
                    public void connect() {
                        // The content is already in memory.
                    }

                    @Override
                    public InputStream getInputStream() {
                        return new ByteArrayInputStream(content);
                    }
                };
            }
        };
        try {
            return new URL("cdc-stream-udtf", null, -1, "/" + name, handler);
        } catch (MalformedURLException e) {
            throw new UncheckedIOException(e);
        }
    }
}

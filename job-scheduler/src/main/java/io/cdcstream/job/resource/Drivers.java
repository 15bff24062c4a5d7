package io.cdcstream.job.resource;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.Digests;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.sql.Masking;
import io.cdcstream.sql.Report;
import io.cdcstream.tvf.SourceSettings;
import io.cdcstream.tvf.SourceType;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.ZipFile;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loads the JDBC driver that {@code driver_url} and {@code driver_class} name. */
public final class Drivers implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Drivers.class);
    private static final int LARGEST_JAR = 32 << 20;
    private static final String OLD_MYSQL_CLASS = "com.mysql.jdbc.Driver";

    private final DataFolder folder;
    private final AllowedLocations locations;

    /** A driver registers itself and starts threads, so its loader is never collected: make one for each jar. */
    private final Map<String, URLClassLoader> loaders = new ConcurrentHashMap<>();

    public Drivers(DataFolder folder, AllowedLocations locations) {
        this.folder = folder;
        this.locations = locations;
    }

    public Driver load(SourceSettings settings, Report report) {
        Optional<Path> jar = find(settings.driverUrl());
        if (jar.isPresent()) {
            return instantiate(loaderOf(jar.get(), settings.driverUrl()), settings.driverClass(), settings);
        }
        String bundled = settings.type().driverClass();
        String asked = settings.driverClass().equals(OLD_MYSQL_CLASS)
                ? SourceType.MYSQL.driverClass()
                : settings.driverClass();
        if (!asked.equals(bundled)) {
            throw refusal(
                    "driver_class %s is not the bundled driver for %s, and %s is not in %s."
                            .formatted(settings.driverClass(), settings.type(), settings.driverUrl(), folder.drivers()),
                    "Set driver_class to %s, or put the jar there.".formatted(bundled));
        }
        Driver driver = instantiate(Drivers.class.getClassLoader(), bundled, settings);
        report.warn("%s is not in %s, so the bundled driver %s %d.%d is used."
                .formatted(
                        settings.driverUrl(),
                        folder.drivers(),
                        bundled,
                        driver.getMajorVersion(),
                        driver.getMinorVersion()));
        return driver;
    }

    /** Keeps a jar that {@link #load} downloaded, so that the job which uses it restarts without the network. */
    public void keep(String driverUrl) {
        if (AllowedLocations.isUrl(driverUrl) && !Files.exists(kept(driverUrl))) {
            try {
                PrivateFiles.write(kept(driverUrl), Files.readAllBytes(downloaded(driverUrl)));
            } catch (IOException e) {
                throw PrivateFiles.failure(downloaded(driverUrl), e);
            }
        }
    }

    private Optional<Path> find(String driverUrl) {
        if (AllowedLocations.isUrl(driverUrl)) {
            return Optional.of(download(driverUrl));
        }
        if (driverUrl.matches("[^/\\\\:\\p{Cntrl}]+")) {
            return Optional.of(folder.drivers().resolve(driverUrl)).filter(Files::isRegularFile);
        }
        return Optional.of(locations.allowedFile(driverUrl, List.of(folder.drivers())));
    }

    private Path download(String url) {
        locations.allowedUrl(url);
        if (Files.exists(kept(url))) {
            return kept(url);
        }
        Path jar = downloaded(url);
        if (!Files.exists(jar)) {
            PrivateFiles.write(jar, locations.fetch(url, LARGEST_JAR));
            if (!isJar(jar)) {
                PrivateFiles.delete(jar);
                throw notJar(url);
            }
        }
        return jar;
    }

    private Path kept(String url) {
        return folder.drivers().resolve("downloaded").resolve(jarName(url));
    }

    private Path downloaded(String url) {
        return folder.scratch().resolve(jarName(url));
    }

    private static String jarName(String url) {
        return Digests.hex("SHA-256", url.getBytes(UTF_8)) + ".jar";
    }

    private ClassLoader loaderOf(Path jar, String driverUrl) {
        if (!isJar(jar)) {
            throw notJar(driverUrl);
        }
        try {
            URL[] classPath = {jar.toUri().toURL()};
            String version = jar + " " + Files.size(jar) + " " + Files.getLastModifiedTime(jar);
            // The platform loader as parent hides the bundled drivers, whose classes have the same names.
            return loaders.computeIfAbsent(
                    version, key -> new URLClassLoader(classPath, ClassLoader.getPlatformClassLoader()));
        } catch (IOException e) {
            throw PrivateFiles.failure(jar, e);
        }
    }

    private static boolean isJar(Path file) {
        try (ZipFile zip = new ZipFile(file.toFile())) {
            return zip.size() > 0;
        } catch (IOException e) {
            return false;
        }
    }

    private static Driver instantiate(ClassLoader loader, String className, SourceSettings settings) {
        String fix = "Give a jar of the %s driver, whose class is %s."
                .formatted(settings.type(), settings.type().driverClass());
        try {
            Driver driver = Class.forName(className, false, loader)
                    .asSubclass(Driver.class)
                    .getConstructor()
                    .newInstance();
            if (!driver.acceptsURL(settings.type().urlPrefix() + settings.url().address() + "/")) {
                throw refusal("driver_class %s is not a driver for %s.".formatted(className, settings.type()), fix);
            }
            return driver;
        } catch (ReflectiveOperationException | ClassCastException | LinkageError | SQLException e) {
            throw refusal(
                    "Cannot load driver_class %s from %s: %s."
                            .formatted(className, Masking.url(settings.driverUrl()), e),
                    fix);
        }
    }

    private static CdcException notJar(String driverUrl) {
        return refusal("driver_url %s is not a jar.".formatted(Masking.url(driverUrl)), "Fetch the driver again.");
    }

    private static CdcException refusal(String cause, String fix) {
        return new CdcException(ErrorCode.INVALID_STATEMENT, cause, fix);
    }

    @Override
    public void close() {
        for (URLClassLoader loader : loaders.values()) {
            try {
                loader.close();
            } catch (IOException e) {
                LOG.debug("Could not close a driver's jar", e);
            }
        }
    }
}

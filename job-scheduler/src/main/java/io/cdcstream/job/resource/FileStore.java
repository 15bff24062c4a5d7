package io.cdcstream.job.resource;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cdcstream.data.Column;
import io.cdcstream.error.CdcException;
import io.cdcstream.error.ErrorCode;
import io.cdcstream.job.folder.DataFolder;
import io.cdcstream.job.folder.Digests;
import io.cdcstream.job.folder.IdSequence;
import io.cdcstream.job.folder.PrivateFiles;
import io.cdcstream.job.folder.StoredJson;
import io.cdcstream.sql.KeyValues;
import io.cdcstream.sql.Report;
import io.cdcstream.sql.Result;
import io.cdcstream.sql.TextRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The small files of CREATE FILE, each kept with its description in one file of the data folder. */
public final class FileStore {
    public static final List<Column> COLUMNS =
            TextRows.columns("Id", "DbName", "Catalog", "FileName", "FileSize", "IsContent", "MD5");

    private static final String JOB_CATALOG = "streaming_job";
    private static final int LARGEST_FILE = 1 << 20;
    private static final int MOST_FILES = 100;

    /** A stored format. */
    record StoredFile(long id, String database, String catalog, String name, String contentBase64) {
        byte[] content() {
            return Base64.getDecoder().decode(contentBase64);
        }
    }

    private record Key(String database, String catalog, String name) {
        @Override
        public String toString() {
            return "'%s' in catalog %s of database %s".formatted(name, catalog, database);
        }
    }

    private final Path folder;
    private final AllowedLocations locations;
    private final IdSequence ids;
    private final Map<Key, Long> index = new LinkedHashMap<>();

    public FileStore(DataFolder dataFolder, AllowedLocations locations, IdSequence ids) {
        this.folder = dataFolder.files();
        this.locations = locations;
        this.ids = ids;
        for (Path path : PrivateFiles.list(folder)) {
            if (path.toString().endsWith(".json")) {
                StoredFile file = read(path);
                index.put(new Key(file.database(), file.catalog(), file.name()), file.id());
            }
        }
    }

    public Result create(String database, String name, KeyValues properties) {
        Report report = new Report();
        Map<String, String> values = check(properties, List.of("url", "catalog", "md5"), report);
        Key key = new Key(database, values.getOrDefault("catalog", ""), name);
        checkRoomFor(key);
        String url = values.getOrDefault("url", "");
        if (url.isEmpty()) {
            report.refuse("url is required.", "Give the HTTP URL or the absolute path of the file.");
        }
        if (name.isBlank()) {
            report.refuse("The file name is empty.", "Give one, such as \"ca.pem\".");
        }
        report.throwIfRefused();

        byte[] content = locations.fetch(url, LARGEST_FILE);
        String md5 = Digests.hex("MD5", content);
        String expected = values.getOrDefault("md5", md5);
        if (!md5.equalsIgnoreCase(expected)) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "The md5 of the file is %s, which does not match the given %s.".formatted(md5, expected),
                    "Check the URL and the checksum.");
        }
        add(key, content);
        return Result.Done.OK;
    }

    private synchronized void add(Key key, byte[] content) {
        checkRoomFor(key);
        StoredFile file = new StoredFile(
                ids.next(),
                key.database(),
                key.catalog(),
                key.name(),
                Base64.getEncoder().encodeToString(content));
        ids.persist();
        PrivateFiles.write(pathOf(file.id()), StoredJson.write(file).getBytes(UTF_8));
        index.put(key, file.id());
    }

    private synchronized void checkRoomFor(Key key) {
        if (index.containsKey(key)) {
            throw new CdcException(
                    ErrorCode.ALREADY_EXISTS,
                    "The file %s already exists.".formatted(key),
                    "Drop it first with DROP FILE.");
        }
        if (index.size() >= MOST_FILES) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT,
                    "There are already %d files, which is the limit.".formatted(MOST_FILES),
                    "Drop one.");
        }
    }

    /** Says whether jobs could have been using the file. */
    public synchronized boolean drop(String database, String name, KeyValues properties) {
        Report report = new Report();
        Key key =
                new Key(database, check(properties, List.of("catalog"), report).getOrDefault("catalog", ""), name);
        report.throwIfRefused();
        Long id = index.get(key);
        if (id == null) {
            throw new CdcException(
                    ErrorCode.INVALID_STATEMENT, "The file %s does not exist.".formatted(key), "See SHOW FILE.");
        }
        PrivateFiles.delete(pathOf(id));
        index.remove(key);
        return key.catalog().equals(JOB_CATALOG);
    }

    public synchronized Result show(String database) {
        List<List<String>> rows = new ArrayList<>();
        index.forEach((key, id) -> {
            if (key.database().equals(database)) {
                byte[] content = read(pathOf(id)).content();
                rows.add(List.of(
                        id.toString(),
                        database,
                        key.catalog(),
                        key.name(),
                        Integer.toString(content.length),
                        "true",
                        Digests.hex("MD5", content)));
            }
        });
        return Result.Table.of(COLUMNS, rows);
    }

    /** The text of the first file of this name in one of the databases. */
    public synchronized String certificate(List<String> databases, String name) {
        for (String database : databases) {
            Long id = index.get(new Key(database, JOB_CATALOG, name));
            if (id != null) {
                return new String(read(pathOf(id)).content(), UTF_8).replace("\uFEFF", "");
            }
        }
        throw new CdcException(
                ErrorCode.INVALID_STATEMENT,
                "ssl root cert file not found: there is no file '%s' under the catalog %s in %s."
                        .formatted(
                                name,
                                JOB_CATALOG,
                                databases.isEmpty()
                                        ? "the current database, as none is selected"
                                        : "database " + databases.get(0)),
                "In that database, run CREATE FILE \"%s\" PROPERTIES (\"url\" = \"...\", \"catalog\" = \"%s\")."
                        .formatted(name, JOB_CATALOG));
    }

    private static Map<String, String> check(KeyValues properties, List<String> known, Report report) {
        Map<String, String> values = properties.check(known, "Unknown property", report);
        values.replaceAll((key, value) -> KeyValues.strip(value));
        if (values.getOrDefault("catalog", "").isEmpty()) {
            report.refuse(
                    "catalog is required.",
                    "For a job's certificate, give \"catalog\" = \"%s\".".formatted(JOB_CATALOG));
        }
        return values;
    }

    private Path pathOf(long id) {
        return folder.resolve(id + ".json");
    }

    private static StoredFile read(Path path) {
        return StoredJson.read(PrivateFiles.read(path), StoredFile.class, path.toString());
    }
}

package io.cdcstream.testing;

import java.util.List;
import java.util.Locale;

/** A database server that can be installed. */
enum Product {
    MYSQL(8, "mysqld", "mariadbd"),
    POSTGRES(14, "postgres"),
    MONGODB(6, "mongod");

    private final int oldestMajorVersion;
    private final String programs;

    Product(int oldestMajorVersion, String... programs) {
        this.oldestMajorVersion = oldestMajorVersion;
        this.programs = String.join(" ", programs);
    }

    String type() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** An older release is used only if it was asked for. */
    int oldestMajorVersion() {
        return oldestMajorVersion;
    }

    /** The names that its server's program may have. */
    List<String> programs() {
        return List.of(programs.split(" "));
    }
}

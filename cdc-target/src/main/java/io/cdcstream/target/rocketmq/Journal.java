package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A feed's files. One thread at a time changes them, and any may read the ledger. */
final class Journal {
    private final Path folder;
    private volatile @Nullable Ledger ledger;

    Journal(Path folder) {
        this.folder = folder;
    }

    Path outbox() {
        return folder.resolve("outbox");
    }

    synchronized Ledger ledger() {
        if (ledger == null) {
            ledger = Ledger.read(ledgerFile());
        }
        return requireNonNull(ledger);
    }

    void save(Ledger next) {
        next.write(ledgerFile());
        remember(next);
    }

    /** For what a crash may forget at no cost but repeats. */
    synchronized void remember(Ledger next) {
        ledger = next;
    }

    private Path ledgerFile() {
        return folder.resolve("ledger.json");
    }
}

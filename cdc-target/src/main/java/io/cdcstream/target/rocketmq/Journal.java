package io.cdcstream.target.rocketmq;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A feed's files, and the courier that works on them. One thread at a time changes them, and any may read the ledger. */
final class Journal {
    private final Path folder;
    private volatile @Nullable Ledger ledger;
    private volatile @Nullable Courier courier;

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

    Courier newCourier(Settings settings, long jobId) {
        Courier made = new Courier(settings, jobId, this);
        courier = made;
        return made;
    }

    /** From any thread. */
    void cancelCourier() {
        Courier current = courier;
        if (current != null) {
            current.cancel();
        }
    }

    private Path ledgerFile() {
        return folder.resolve("ledger.json");
    }
}

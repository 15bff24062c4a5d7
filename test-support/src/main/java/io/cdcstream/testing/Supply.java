package io.cdcstream.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** The servers {@code S} of one product, started by the launcher {@code L} of the first provider that has one. */
final class Supply<L, S> {
    interface Finder<L> {
        Optional<L> find(Provider provider) throws IOException;
    }

    interface Starter<L, S> {
        S start(L launcher, List<String> settings) throws IOException;
    }

    private final Product product;
    private final Finder<L> finder;
    private final Starter<L, S> starter;
    private final List<String> refusals = new ArrayList<>();
    private @Nullable L launcher;
    private @Nullable S shared;

    Supply(Product product, Finder<L> finder, Starter<L, S> starter) {
        this.product = product;
        this.finder = finder;
        this.starter = starter;
    }

    synchronized S shared() {
        if (shared == null) {
            shared = start(List.of());
        }
        return shared;
    }

    S start(List<String> settings) {
        try {
            return starter.start(launcher(), settings);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    synchronized L launcher() {
        if (launcher == null && refusals.isEmpty()) {
            launcher = Provider.allowed(product).stream()
                    .map(this::ask)
                    .flatMap(Optional::stream)
                    .findFirst()
                    .orElse(null);
        }
        if (launcher != null) {
            return launcher;
        }
        String message = "No %s server can be had; see docs/testing.md.\n%s"
                .formatted(product.type(), String.join("\n", refusals));
        throw Settings.strict() ? new IllegalStateException(message) : new TestAbortedException(message);
    }

    private Optional<L> ask(Provider provider) {
        String name = provider.name().toLowerCase(Locale.ROOT);
        try {
            Optional<L> found = finder.find(provider);
            if (found.isEmpty()) {
                refusals.add(name + ": not available");
            }
            return found;
        } catch (IOException e) {
            System.err.println("No " + product.type() + " from " + name + ": " + e.getMessage());
            refusals.add(name + ": " + e.getMessage());
            return Optional.empty();
        }
    }
}

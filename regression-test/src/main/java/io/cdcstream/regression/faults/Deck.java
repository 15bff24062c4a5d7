package io.cdcstream.regression.faults;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Deals faults in a random order: first one of each kind, so that a short run has them all, then by their weights. */
final class Deck {
    private final List<Mishap> kinds;
    private final Random random;
    private final List<Mishap> cards;

    Deck(List<Mishap> kinds, Random random) {
        this.kinds = kinds;
        this.random = random;
        this.cards = new ArrayList<>(kinds);
    }

    Mishap next() {
        if (cards.isEmpty()) {
            kinds.forEach(kind -> cards.addAll(Collections.nCopies(kind.weight(), kind)));
        }
        return cards.remove(random.nextInt(cards.size()));
    }
}

package io.cdcstream.reader;

import io.cdcstream.change.KeyRange;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which key ranges of a table are free, being read, or finished. The ranges always tile the whole key space, so their
 * order is known without comparing keys.
 */
final class RangeLedger {
    private enum State {
        FREE,
        CLAIMED,
        FINISHED
    }

    private record Tile(KeyRange range, State state) {}

    private final List<Tile> tiles = new ArrayList<>();

    RangeLedger(List<KeyRange> finished) {
        List<String> end = List.of();
        for (KeyRange range : finished) {
            if (!range.from().equals(end)) {
                tiles.add(new Tile(new KeyRange(end, range.from()), State.FREE));
            }
            tiles.add(new Tile(range, State.FINISHED));
            end = range.to();
        }
        if (finished.isEmpty() || !end.isEmpty()) {
            tiles.add(new Tile(new KeyRange(end, List.of()), State.FREE));
        }
    }

    @Nullable
    KeyRange claim() {
        for (int i = 0; i < tiles.size(); i++) {
            Tile tile = tiles.get(i);
            if (tile.state() == State.FREE) {
                tiles.set(i, new Tile(tile.range(), State.CLAIMED));
                return tile.range();
            }
        }
        return null;
    }

    /** Keeps the claim up to the bound, and frees the rest. */
    KeyRange shorten(KeyRange claimed, List<String> bound) {
        int index = indexOf(claimed);
        KeyRange kept = new KeyRange(claimed.from(), bound);
        tiles.set(index, new Tile(kept, State.CLAIMED));
        tiles.add(index + 1, new Tile(new KeyRange(bound, claimed.to()), State.FREE));
        return kept;
    }

    void giveBack(KeyRange claimed) {
        tiles.set(indexOf(claimed), new Tile(claimed, State.FREE));
    }

    void finish(KeyRange claimed) {
        int index = indexOf(claimed);
        List<String> from = claimed.from();
        List<String> to = claimed.to();
        if (index + 1 < tiles.size() && tiles.get(index + 1).state() == State.FINISHED) {
            to = tiles.remove(index + 1).range().to();
        }
        if (index > 0 && tiles.get(index - 1).state() == State.FINISHED) {
            from = tiles.remove(--index).range().from();
        }
        tiles.set(index, new Tile(new KeyRange(from, to), State.FINISHED));
    }

    List<KeyRange> finished() {
        return tiles.stream()
                .filter(tile -> tile.state() == State.FINISHED)
                .map(Tile::range)
                .toList();
    }

    boolean complete() {
        return tiles.size() == 1 && tiles.get(0).state() == State.FINISHED;
    }

    private int indexOf(KeyRange claimed) {
        return tiles.indexOf(new Tile(claimed, State.CLAIMED));
    }
}

package io.cdcstream.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An immutable set of global transaction ids. Gaps are kept, since a replica may fill them later. */
final class GtidSet {
    private static final Pattern SERVER = Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");
    private static final Pattern TAG = Pattern.compile("[a-z_][a-z0-9_]{0,31}");
    private static final Pattern INTERVAL = Pattern.compile("([0-9]{1,18})(?:-([0-9]{1,18}))?");

    private record Interval(long first, long last) {}

    private record Run(String origin, long first, long last) {}

    /** By {@code uuid} or {@code uuid:tag}; the intervals are ordered and do not touch. */
    private final SortedMap<String, List<Interval>> earlier;
    /** Ids that were added one after the other, as a log brings them. Apart from the rest, one more copies nothing. */
    private final @Nullable Run run;

    private GtidSet(SortedMap<String, List<Interval>> intervals) {
        this(intervals, null);
    }

    private GtidSet(SortedMap<String, List<Interval>> earlier, @Nullable Run run) {
        this.earlier = earlier;
        this.run = run;
    }

    /** @throws IllegalArgumentException naming the part that is wrong */
    static GtidSet parse(String text) {
        SortedMap<String, List<Interval>> intervals = new TreeMap<>();
        // The mysql client prints the line breaks of a long set as \n, and people paste that.
        for (String member :
                text.toLowerCase(Locale.ROOT).replaceAll("\\s|\\\\n", "").split(",")) {
            if (member.isEmpty()) {
                continue;
            }
            String[] parts = member.split(":", -1);
            if (parts.length < 2 || !SERVER.matcher(parts[0]).matches()) {
                throw new IllegalArgumentException(member);
            }
            String origin = parts[0];
            for (int i = 1; i < parts.length; i++) {
                if (TAG.matcher(parts[i]).matches() && i + 1 < parts.length) {
                    origin = parts[0] + ":" + parts[i];
                } else {
                    intervals.put(origin, with(intervals.getOrDefault(origin, List.of()), interval(parts[i])));
                }
            }
        }
        return new GtidSet(intervals);
    }

    /** Reads the set with which a binlog file begins. From 8.3 on, a mark in its count says that it has tags. */
    static GtidSet decode(ByteReader in) {
        SortedMap<String, List<Interval>> intervals = new TreeMap<>();
        long head = in.littleEndian(8);
        boolean tagged = head >>> 56 == 1;
        for (long origins = tagged ? head << 8 >>> 16 : head; origins != 0; origins--) {
            UUID server = new UUID(in.bigEndian(8), in.bigEndian(8));
            String origin = origin(server, tagged ? in.text(in.varying()) : "");
            for (long count = in.littleEndian(8); count != 0; count--) {
                Interval interval = new Interval(in.littleEndian(8), in.littleEndian(8) - 1);
                if (interval.first < 1 || interval.last < interval.first) {
                    throw ByteReader.damaged();
                }
                intervals.put(origin, with(intervals.getOrDefault(origin, List.of()), interval));
            }
        }
        return new GtidSet(intervals);
    }

    static String origin(UUID server, String tag) {
        if (!tag.isEmpty() && !TAG.matcher(tag).matches()) {
            throw ByteReader.damaged();
        }
        return tag.isEmpty() ? server.toString() : server + ":" + tag;
    }

    GtidSet plus(Gtid gtid) {
        return run != null && gtid.number() == run.last + 1 && gtid.origin().equals(run.origin)
                ? new GtidSet(earlier, new Run(run.origin, run.first, gtid.number()))
                : new GtidSet(intervals(), new Run(gtid.origin(), gtid.number(), gtid.number()));
    }

    GtidSet plus(GtidSet other) {
        SortedMap<String, List<Interval>> more = new TreeMap<>(intervals());
        other.intervals()
                .forEach((origin, list) -> list.forEach(interval ->
                        more.put(origin, with(more.getOrDefault(origin, List.of()), interval))));
        return new GtidSet(more);
    }

    GtidSet minus(GtidSet other) {
        SortedMap<String, List<Interval>> rest = new TreeMap<>();
        SortedMap<String, List<Interval>> holes = other.intervals();
        intervals().forEach((origin, list) -> {
            List<Interval> left = new ArrayList<>();
            for (Interval interval : list) {
                long first = interval.first;
                for (Interval hole : holes.getOrDefault(origin, List.of())) {
                    if (hole.first > first && hole.first <= interval.last) {
                        left.add(new Interval(first, hole.first - 1));
                    }
                    first = hole.first <= interval.last ? Math.max(first, hole.last + 1) : first;
                }
                if (first <= interval.last) {
                    left.add(new Interval(first, interval.last));
                }
            }
            if (!left.isEmpty()) {
                rest.put(origin, left);
            }
        });
        return new GtidSet(rest);
    }

    /** Roughly what {@link #plus(Gtid)} allocated for it. */
    long byteSize() {
        if (run != null && run.last > run.first) {
            return 64;
        }
        long bytes = 224;
        for (List<Interval> list : earlier.values()) {
            bytes += 40 + 4L * list.size();
        }
        return bytes;
    }

    boolean isEmpty() {
        return run == null && earlier.isEmpty();
    }

    boolean contains(Gtid gtid) {
        if (run != null
                && run.first <= gtid.number()
                && gtid.number() <= run.last
                && run.origin.equals(gtid.origin())) {
            return true;
        }
        for (Interval interval : earlier.getOrDefault(gtid.origin(), List.of())) {
            if (interval.first <= gtid.number() && gtid.number() <= interval.last) {
                return true;
            }
        }
        return false;
    }

    boolean containsAll(GtidSet other) {
        return other.minus(this).isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return this == other || (other instanceof GtidSet set && intervals().equals(set.intervals()));
    }

    @Override
    public int hashCode() {
        return intervals().hashCode();
    }

    @Override
    public String toString() {
        StringJoiner members = new StringJoiner(",");
        intervals().forEach((origin, list) -> {
            StringBuilder member = new StringBuilder(origin);
            for (Interval interval : list) {
                member.append(':').append(interval.first);
                if (interval.last > interval.first) {
                    member.append('-').append(interval.last);
                }
            }
            members.add(member);
        });
        return members.toString();
    }

    private SortedMap<String, List<Interval>> intervals() {
        if (run == null) {
            return earlier;
        }
        SortedMap<String, List<Interval>> all = new TreeMap<>(earlier);
        all.put(run.origin, with(all.getOrDefault(run.origin, List.of()), new Interval(run.first, run.last)));
        return all;
    }

    private static Interval interval(String text) {
        Matcher bounds = INTERVAL.matcher(text);
        if (bounds.matches()) {
            long first = Long.parseLong(bounds.group(1));
            long last = bounds.group(2) == null ? first : Long.parseLong(bounds.group(2));
            if (first >= 1 && last >= first) {
                return new Interval(first, last);
            }
        }
        throw new IllegalArgumentException(text);
    }

    private static List<Interval> with(List<Interval> ordered, Interval added) {
        List<Interval> result = new ArrayList<>(ordered.size() + 1);
        Interval merged = added;
        int before = 0;
        for (Interval interval : ordered) {
            if (interval.last + 1 < merged.first) {
                result.add(interval);
                before++;
            } else if (merged.last + 1 < interval.first) {
                result.add(interval);
            } else {
                merged = new Interval(Math.min(interval.first, merged.first), Math.max(interval.last, merged.last));
            }
        }
        result.add(before, merged);
        return result;
    }
}

package io.cdcstream.values;

import io.cdcstream.testing.Engine;
import java.util.*;

final class DebeziumDifferences {
    record Difference() {}
    static List<TypeCase> withoutWhatStopsIt(Engine engine, List<TypeCase> types) { return types.stream().filter(t -> !t.type().matches(System.getProperty("skip", ""))).map(t -> t.without(System.getProperty("skipv", "zzzz"))).toList(); }
    static Optional<Difference> explaining(Engine engine, TypeCase type, String path, String truth, String theirs) { return Optional.empty(); }
    static List<Difference> about(Engine engine, List<TypeCase> types) { return List.of(); }
}

package io.cdcstream.values;

import io.cdcstream.testing.Engine;
import java.util.*;

final class DebeziumDifferences {
    record Difference() {}
    static boolean stopsAt(Engine engine, TypeCase type) { return type.type().matches(System.getProperty("skip", "")); }
    static Optional<Difference> explaining(Engine engine, TypeCase type, String path, String truth, String theirs) { return Optional.empty(); }
    static List<Difference> about(Engine engine, List<TypeCase> types) { return List.of(); }
}

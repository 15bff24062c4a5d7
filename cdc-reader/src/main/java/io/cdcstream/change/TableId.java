package io.cdcstream.change;

/** A source table. The namespace is MySQL's database or PostgreSQL's schema. */
public record TableId(String namespace, String name) {
    @Override
    public String toString() {
        return namespace + "." + name;
    }
}

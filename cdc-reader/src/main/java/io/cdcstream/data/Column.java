package io.cdcstream.data;

/** A named, typed column of a result or a table. */
public record Column(String name, DataType type, boolean nullable) {}

package io.cdcstream.source.mysql;

import java.time.ZoneId;
import java.util.function.BooleanSupplier;

/**
 * What it takes to print a logged value as a query on this server would.
 *
 * @param marksWholeDoubles whether JSON's double 1 is printed as 1.0, which 5.7 does not do
 */
record Conventions(Charsets charsets, ZoneId zone, BooleanSupplier marksWholeDoubles) {}

/** Reads the part of Doris's SQL that the stand-in knows, and evaluates its queries in DuckDB. */
@NullMarked
package io.cdcstream.testing.doris.sql;

import org.jspecify.annotations.NullMarked;

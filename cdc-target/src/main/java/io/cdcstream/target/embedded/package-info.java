/** The embedded target: Doris's catalog, table models and statements, on DuckDB. */
@NullMarked
package io.cdcstream.target.embedded;

import org.jspecify.annotations.NullMarked;

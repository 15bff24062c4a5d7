/** Translates Doris queries and expressions to DuckDB SQL that gives Doris's answers, and refuses the rest. */
@NullMarked
package io.cdcstream.target.embedded.dialect;

import org.jspecify.annotations.NullMarked;

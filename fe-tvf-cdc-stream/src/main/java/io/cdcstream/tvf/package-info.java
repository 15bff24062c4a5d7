/** The {@code cdc_stream} table function: its parameters, its result, and the INSERT that a job builds on it. */
@NullMarked
package io.cdcstream.tvf;

import org.jspecify.annotations.NullMarked;

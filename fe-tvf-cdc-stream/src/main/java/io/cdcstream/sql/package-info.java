/** SQL as text: tokens, scripts, the statements that are ours, and what a statement gives back. */
@NullMarked
package io.cdcstream.sql;

import org.jspecify.annotations.NullMarked;

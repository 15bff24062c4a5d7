/** Jobs: the statements that manage them, their stored definitions, and the runner from reader to target. */
@NullMarked
package io.cdcstream.job;

import org.jspecify.annotations.NullMarked;

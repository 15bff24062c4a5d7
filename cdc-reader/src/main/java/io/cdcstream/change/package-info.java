/** What a reader delivers: batches of changes, and the checkpoint that each one leads to. */
@NullMarked
package io.cdcstream.change;

import org.jspecify.annotations.NullMarked;

/** What all targets share: which row images of a batch reach a table, the names of scratch tables, and answers to pauses. */
@NullMarked
package io.cdcstream.target;

import org.jspecify.annotations.NullMarked;

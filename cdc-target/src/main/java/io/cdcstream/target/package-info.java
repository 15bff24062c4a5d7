/** What all targets share: which row images of a batch reach a table. */
@NullMarked
package io.cdcstream.target;

import org.jspecify.annotations.NullMarked;

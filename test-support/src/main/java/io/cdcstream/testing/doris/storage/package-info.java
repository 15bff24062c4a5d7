/** The stand-in's tables: Doris's types, table models and checks on a row, over values held as text. */
@NullMarked
package io.cdcstream.testing.doris.storage;

import org.jspecify.annotations.NullMarked;

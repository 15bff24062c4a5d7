/** The tables that a job of the database form makes, how it fills them, and how they follow their sources' columns. */
@NullMarked
package io.cdcstream.database;

import org.jspecify.annotations.NullMarked;

/** Doris's column types, and rows of them held column by column. */
@NullMarked
package io.cdcstream.data;

import org.jspecify.annotations.NullMarked;

/** The statements about jobs and stored files, as parsed. */
@NullMarked
package io.cdcstream.statement;

import org.jspecify.annotations.NullMarked;

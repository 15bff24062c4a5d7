/** Failures that name their cause and their fix. */
@NullMarked
package io.cdcstream.error;

import org.jspecify.annotations.NullMarked;

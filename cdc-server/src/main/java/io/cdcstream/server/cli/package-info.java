/** The commands serve, run and sql. */
@NullMarked
package io.cdcstream.server.cli;

import org.jspecify.annotations.NullMarked;

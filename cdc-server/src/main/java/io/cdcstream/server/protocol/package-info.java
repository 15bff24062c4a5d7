/** The server's side of the MySQL client/server protocol. */
@NullMarked
package io.cdcstream.server.protocol;

import org.jspecify.annotations.NullMarked;

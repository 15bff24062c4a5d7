/** The stand-in's sockets: a port that can go down, HTTP/1.1, and the server's side of the MySQL protocol. */
@NullMarked
package io.cdcstream.testing.doris.wire;

import org.jspecify.annotations.NullMarked;

/** What both ports share: accepting connections, their time limits, and TLS. */
@NullMarked
package io.cdcstream.server.net;

import org.jspecify.annotations.NullMarked;

/** The HTTP port: the status page, the metrics and the health check. */
@NullMarked
package io.cdcstream.server.http;

import org.jspecify.annotations.NullMarked;

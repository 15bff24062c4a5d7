/** PostgreSQL 14 to 18 as a source: COPY for snapshots, and pgoutput for the log. */
@NullMarked
package io.cdcstream.source.postgres;

import org.jspecify.annotations.NullMarked;

/** MySQL and MariaDB as a source: checks, snapshots through JDBC, and the binlog decoded straight into batches. */
@NullMarked
package io.cdcstream.source.mysql;

import org.jspecify.annotations.NullMarked;

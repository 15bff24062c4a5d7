/** JDBC plumbing that the SQL sources share. */
@NullMarked
package io.cdcstream.source.jdbc;

import org.jspecify.annotations.NullMarked;

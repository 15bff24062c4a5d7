/** A replica set of MongoDB 6.0 or later as a source: ranges of {@code _id} for snapshots, and a change stream. */
@NullMarked
package io.cdcstream.source.mongodb;

import org.jspecify.annotations.NullMarked;

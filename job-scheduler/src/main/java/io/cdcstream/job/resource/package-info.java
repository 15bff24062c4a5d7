/** The files that statements bring to the server: certificates and JDBC drivers. */
@NullMarked
package io.cdcstream.job.resource;

import org.jspecify.annotations.NullMarked;

/** A job as a running server holds it, and the services that all jobs share. */
@NullMarked
package io.cdcstream.job.live;

import org.jspecify.annotations.NullMarked;

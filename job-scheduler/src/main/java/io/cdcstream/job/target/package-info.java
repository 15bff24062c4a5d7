/** What a job needs from the place that it writes to. */
@NullMarked
package io.cdcstream.job.target;

import org.jspecify.annotations.NullMarked;

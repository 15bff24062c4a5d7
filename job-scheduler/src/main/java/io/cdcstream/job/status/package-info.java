/** What there is to show of jobs: health, lag, tasks, and the table functions that list them. */
@NullMarked
package io.cdcstream.job.status;

import org.jspecify.annotations.NullMarked;

/** Readies the target for a job's tables as they join, change and leave, and commits each batch. */
@NullMarked
package io.cdcstream.job.write;

import org.jspecify.annotations.NullMarked;

/** Starts and stops a job's thread, moves its batches, retries, and cleans up after it. */
@NullMarked
package io.cdcstream.job.runner;

import org.jspecify.annotations.NullMarked;

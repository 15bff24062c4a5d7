/** The checks of CREATE JOB and ALTER JOB, and what they then store. */
@NullMarked
package io.cdcstream.job.review;

import org.jspecify.annotations.NullMarked;

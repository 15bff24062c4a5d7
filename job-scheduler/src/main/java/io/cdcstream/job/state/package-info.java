/** What is stored of a job: its definition, progress, warnings and the reason for a pause. */
@NullMarked
package io.cdcstream.job.state;

import org.jspecify.annotations.NullMarked;

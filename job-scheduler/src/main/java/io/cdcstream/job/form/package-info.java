/** The forms of a job's statement: which tables each reads, and what becomes of them in the target. */
@NullMarked
package io.cdcstream.job.form;

import org.jspecify.annotations.NullMarked;

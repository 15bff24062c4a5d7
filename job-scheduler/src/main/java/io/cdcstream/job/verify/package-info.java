/** VERIFY, REPAIR and RESYNC: second passes over a table while the job follows the log. */
@NullMarked
package io.cdcstream.job.verify;

import org.jspecify.annotations.NullMarked;

/** The scheduler, which runs the jobs of a data folder and the statements about them. */
@NullMarked
package io.cdcstream.job;

import org.jspecify.annotations.NullMarked;

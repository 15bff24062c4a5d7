/** Threads that do not keep the process alive, and calls that heed an interrupt. */
@NullMarked
package io.cdcstream.job.thread;

import org.jspecify.annotations.NullMarked;

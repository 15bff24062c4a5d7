/** The data folder: its lock, and files that survive a power cut. */
@NullMarked
package io.cdcstream.job.folder;

import org.jspecify.annotations.NullMarked;

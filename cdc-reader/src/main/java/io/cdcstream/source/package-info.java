/** What every source provides, and the settings that it is opened with. */
@NullMarked
package io.cdcstream.source;

import org.jspecify.annotations.NullMarked;

/** The table functions that Doris loads, which use the JDK alone because the backend's libraries would win over ours. */
@NullMarked
package io.cdcstream.udtf;

import org.jspecify.annotations.NullMarked;

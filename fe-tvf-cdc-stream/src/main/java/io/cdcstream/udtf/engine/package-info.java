/** What the Doris table functions do, and the SQL that calls them. */
@NullMarked
package io.cdcstream.udtf.engine;

import org.jspecify.annotations.NullMarked;

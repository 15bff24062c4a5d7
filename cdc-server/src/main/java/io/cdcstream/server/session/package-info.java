/** What a client's statements mean: each is answered here, or passed to the scheduler or the embedded database. */
@NullMarked
package io.cdcstream.server.session;

import org.jspecify.annotations.NullMarked;

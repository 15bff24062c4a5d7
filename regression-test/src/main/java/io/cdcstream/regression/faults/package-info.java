/** The seeded fault run: jobs under random writes, while everything around them fails in turn. */
@NullMarked
package io.cdcstream.regression.faults;

import org.jspecify.annotations.NullMarked;

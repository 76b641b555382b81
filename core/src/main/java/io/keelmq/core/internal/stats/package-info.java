/** Counts the broker's traffic, and derives rates from the counts. */
@NullMarked
package io.keelmq.core.internal.stats;

import org.jspecify.annotations.NullMarked;

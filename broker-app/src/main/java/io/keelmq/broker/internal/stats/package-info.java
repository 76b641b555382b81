/** What the broker counts, and how the counts have moved. */
@NullMarked
package io.keelmq.broker.internal.stats;

import org.jspecify.annotations.NullMarked;

/** What the broker counts, and how the counts have moved. */
@NullMarked
package io.keelmq.core.internal.stats;

import org.jspecify.annotations.NullMarked;

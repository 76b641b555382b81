/** Collects the broker's metrics, independent of the format in which they are served. */
@NullMarked
package io.keelmq.core.internal.metrics;

import org.jspecify.annotations.NullMarked;

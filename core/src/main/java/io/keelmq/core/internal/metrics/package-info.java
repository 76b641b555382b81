/** The broker's metrics, in Prometheus's text format. */
@NullMarked
package io.keelmq.core.internal.metrics;

import org.jspecify.annotations.NullMarked;

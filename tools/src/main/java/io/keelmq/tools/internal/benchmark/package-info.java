/**
 * Implements {@code bin/benchmark.sh}: a single-threaded load generator, light enough that the broker is the
 * bottleneck.
 */
@NullMarked
package io.keelmq.tools.internal.benchmark;

import org.jspecify.annotations.NullMarked;

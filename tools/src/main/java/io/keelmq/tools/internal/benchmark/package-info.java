/** {@code bin/benchmark.sh}: a one-thread load generator, light enough that the broker is what gets measured. */
@NullMarked
package io.keelmq.tools.internal.benchmark;

import org.jspecify.annotations.NullMarked;

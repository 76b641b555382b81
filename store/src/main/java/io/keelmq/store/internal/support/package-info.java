/** Holds what several parts of the store share: its paths, health, counters and progress reports. */
@NullMarked
package io.keelmq.store.internal.support;

import org.jspecify.annotations.NullMarked;

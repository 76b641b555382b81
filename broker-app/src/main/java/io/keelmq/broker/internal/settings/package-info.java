/** Turns {@code broker.conf} and the environment into validated settings. */
@NullMarked
package io.keelmq.broker.internal.settings;

import org.jspecify.annotations.NullMarked;

/** Serves the offsets of queues, and commits and resets those of consumer groups. */
@NullMarked
package io.keelmq.core.internal.offsets;

import org.jspecify.annotations.NullMarked;

/** The offsets of queues and of groups. */
@NullMarked
package io.keelmq.broker.internal.offsets;

import org.jspecify.annotations.NullMarked;

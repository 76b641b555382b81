/** The offsets of queues and of groups. */
@NullMarked
package io.keelmq.core.internal.offsets;

import org.jspecify.annotations.NullMarked;

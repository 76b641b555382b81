/** What push and pull consumers share: the group, its queues, their offsets, and fetching ahead. */
@NullMarked
package io.keelmq.client.internal.consume;

import org.jspecify.annotations.NullMarked;

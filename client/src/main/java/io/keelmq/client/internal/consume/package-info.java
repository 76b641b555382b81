/** Implements what push and pull consumers share: group membership, rebalancing, prefetching and offset commits. */
@NullMarked
package io.keelmq.client.internal.consume;

import org.jspecify.annotations.NullMarked;

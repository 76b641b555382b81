/**
 * Writes, reads, verifies and repairs ConsumeQueues, the derived indexes from queue offset to CommitLog offset. Not
 * part of the public API.
 */
@NullMarked
package io.keelmq.consumequeue.internal;

import org.jspecify.annotations.NullMarked;

/**
 * Defines the broker's state (topics, consumer groups, offsets), the changes that the CommitLog stores for it, and the
 * form of pending records.
 */
@NullMarked
package io.keelmq.store.internal.state;

import org.jspecify.annotations.NullMarked;

package io.keelmq.store.internal.read;

import org.jspecify.annotations.Nullable;

/**
 * A message that a read has left out, though its group must not lose it.
 *
 * @param reason why it becomes a dead letter; null if it goes to the group's retry topic instead
 */
public record SkippedMessage(long position, @Nullable DeadLetterReason reason) {}

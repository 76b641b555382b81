package io.keelmq.store.internal.read;

import org.jspecify.annotations.Nullable;

/**
 * Identifies a message that a read skipped, but that the consumer group must not lose.
 *
 * @param reason why it becomes a dead letter; null if it goes to the group's retry topic instead
 */
public record SkippedMessage(long position, @Nullable DeadLetterReason reason) {}

package io.keelmq.store.internal.read;

/** Lists the reasons why a message becomes a dead letter. The constant's name is stored in the message. */
public enum DeadLetterReason {
    RETRIES_EXHAUSTED,
    EXPIRED
}

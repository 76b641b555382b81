package io.keelmq.store.internal.read;

/** Why a message goes to a group's dead letters. The name goes into the message. */
public enum DeadLetterReason {
    RETRIES_EXHAUSTED,
    EXPIRED
}

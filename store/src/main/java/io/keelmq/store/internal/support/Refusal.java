package io.keelmq.store.internal.support;

/** Says why the store refused a write, with a message for the sender. */
public record Refusal(Reason reason, String message) {
    public enum Reason {
        TOO_LARGE,
        NO_SUCH_TOPIC,
        DISK_FULL,
        STOPPED,
        NOT_LEADER
    }
}

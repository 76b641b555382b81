package io.keelmq.core.internal.error;

/** Says why the core refused a request. Each front end maps these to the codes of its own protocol. */
public enum Status {
    /** The request names no user, an unknown user, or a wrong secret. */
    NOT_AUTHENTICATED,
    /** The user's rules do not allow the operation. */
    NOT_AUTHORIZED,
    /** A setting of the broker, the topic or the group forbids the operation for every user. */
    FORBIDDEN,
    /** The broker has as many topics, queues, groups or offsets as its settings allow. */
    QUOTA_EXCEEDED,
    /** Nothing was done, and the same request may succeed shortly. */
    BUSY,
    /** The broker cannot write: its disk is full or has failed, it is stopping, or it is not the leader. */
    UNAVAILABLE,
    NO_SUCH_TOPIC,
    NO_SUCH_GROUP,
    /** The message was acknowledged, or its lease has expired. */
    NO_SUCH_LEASE,
    /** Any other thing that the request names does not exist. */
    NOT_FOUND,
    MESSAGE_TOO_LARGE,
    INVALID_MESSAGE,
    INVALID_FILTER,
    /** One argument has a value that is never allowed. */
    INVALID_ARGUMENT,
    /** The request is incomplete, or does not fit the broker's present state. */
    BAD_REQUEST,
    NOT_SUPPORTED,
    /** A bug in the broker. Its log has the stack trace. */
    INTERNAL_ERROR
}

package io.keelmq.core.internal.send;

/**
 * Identifies a timer message, so that its producer can recall it.
 *
 * @param timerOutMillis the start of the second in which it is due
 */
public record TimerId(String topic, String messageId, long timerOutMillis) {}

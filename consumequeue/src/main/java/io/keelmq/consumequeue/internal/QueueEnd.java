package io.keelmq.consumequeue.internal;

/**
 * Holds the end of a queue as its ConsumeQueue files show it, whichever broker wrote them. Recovery needs it for queues
 * whose messages all expired under RocketMQ, and for offsets whose records are lost.
 *
 * @param position the CommitLog offset in the last entry; 0 if only filler entries are left
 */
public record QueueEnd(long next, long position) {}

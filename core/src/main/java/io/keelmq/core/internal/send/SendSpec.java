package io.keelmq.core.internal.send;

import io.keelmq.core.internal.topics.BuiltInTopics;

/**
 * Tells the core where one send goes. A front end implements it as a view of the request's bytes, so that a send
 * allocates nothing. It need only be valid during the call.
 */
public interface SendSpec {
    /** Holds the topic's name in UTF-8, from {@link #topicFrom} up to {@link #topicTo}. */
    byte[] topicBytes();

    int topicFrom();

    int topicTo();

    /** A negative id leaves the choice to the broker. */
    int queueId();

    /** Comes back in the {@link SendResult}, so that the front end can match it with the request. */
    long token();

    /** Whether the front end is repeating the send after a wait that the core asked for. */
    boolean isRepeated();

    /** The topic whose settings a new topic inherits. Asked only if the topic does not exist. */
    default String templateTopic() {
        return BuiltInTopics.TEMPLATE_TOPIC;
    }

    /** How many queues the client wants a new topic to have. Asked only if the topic does not exist. */
    int newTopicQueues();

    /** For a send to a group's retry topic: how many attempts the consumer allows. */
    int maxRetries();
}

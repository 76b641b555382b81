package io.keelmq.client;

/**
 * One queue of a topic.
 *
 * @param topic the topic's name
 * @param broker the name of the broker that has the queue
 * @param index counted from 0 on each broker
 */
public record QueueId(String topic, String broker, int index) {
    @Override
    public String toString() {
        return "queue " + index + " of " + topic + " on " + broker;
    }
}

package io.keelmq.core.internal.topics;

import io.keelmq.message.internal.Names;
import io.keelmq.store.internal.state.TopicConfig;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Defines the topics that RocketMQ's clients and tools expect on every broker. They follow from the settings, and are
 * not stored.
 */
public final class BuiltInTopics {
    /** A topic that a send creates inherits its settings from this one. */
    public static final String TEMPLATE_TOPIC = "TBW102";

    private static final String TRACE_TOPIC = "RMQ_SYS_TRACE_TOPIC";
    private static final int CLUSTER_TOPIC_QUEUES = 16;

    private final Map<String, TopicConfig> topics = new ConcurrentHashMap<>();
    private final int templateQueues;

    public BuiltInTopics(
            String clusterName, String brokerName, boolean autoCreateTopics, int templateQueues, boolean traceTopic) {
        add(clusterName, CLUSTER_TOPIC_QUEUES, 0);
        add(brokerName, 1, 0);
        add(replyTopicOf(clusterName), 1, 0);
        this.templateQueues = templateQueues;
        offerTemplate(autoCreateTopics);
        if (traceTopic) {
            add(TRACE_TOPIC, 1, 0);
        }
    }

    public static String replyTopicOf(String clusterName) {
        return clusterName + "_REPLY_TOPIC";
    }

    void offerTemplate(boolean offered) {
        if (offered) {
            add(TEMPLATE_TOPIC, templateQueues, TopicConfig.PERM_INHERIT);
        } else {
            topics.remove(TEMPLATE_TOPIC);
        }
    }

    private void add(String name, int queues, int extraPerm) {
        if (Names.topicProblem(name).isEmpty()) { // a cluster or broker may have a name that no topic can
            int perm = TopicConfig.PERM_READ | TopicConfig.PERM_WRITE | extraPerm;
            topics.put(name, new TopicConfig(name, queues, queues, perm, "SINGLE_TAG", 0, false, Map.of()));
        }
    }

    @Nullable
    TopicConfig find(String name) {
        return topics.get(name);
    }

    Collection<TopicConfig> all() {
        return topics.values();
    }

    /** Whether producers may never send to this name, even if no such topic exists. */
    static boolean isReserved(String name) {
        return Names.isInternalTopic(name)
                || name.equals(TEMPLATE_TOPIC)
                || name.equals("SELF_TEST_TOPIC")
                || name.equals("OFFSET_MOVED_EVENT");
    }
}

package io.keelmq.core.internal.session;

import io.keelmq.message.internal.Names;
import java.util.Optional;

/** Says which names a protocol's clients may give to new topics and groups. Existing ones are served under any rule. */
public enum NameRule {
    /** What RocketMQ's clients accept: letters, digits and {@code _ - % |}, up to 127 for a topic and 120 for a group. */
    ROCKETMQ,
    /** Whatever the store can hold: up to 255 bytes of UTF-8. */
    ANY;

    /** Why a topic cannot have this name, or empty if it can. The text never repeats the name. */
    public Optional<String> topicProblem(String name) {
        return this == ROCKETMQ ? Names.topicProblem(name) : Names.storedTopicProblem(name);
    }

    /** Why a group cannot have this name, or empty if it can. The text never repeats the name. */
    public Optional<String> groupProblem(String name) {
        return this == ROCKETMQ ? Names.groupProblem(name) : Names.storedGroupProblem(name);
    }

    /** Whether an error message or a log line may repeat the name: it is short, and cannot steer a terminal. */
    public static boolean isPrintable(String name) {
        return !name.isEmpty()
                && name.length() <= Names.MAX_GROUP_TOPIC_LENGTH
                && name.chars().allMatch(c -> c > ' ' && c <= '~');
    }
}

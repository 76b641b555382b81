package io.keelmq.core.internal.security;

import io.keelmq.common.internal.users.NamePatterns;
import io.keelmq.common.internal.users.Role;
import io.keelmq.message.internal.Names;

/**
 * Decides which topics and groups a user's rules allow. A group's retries and dead letters go with the group. Any other
 * system topic needs a pattern that spells out its prefix, so {@code *} exposes nobody's dead letters or traces.
 */
record AccessRules(Account account) {
    private static final String SYSTEM_PREFIX = "RMQ_SYS_";

    boolean hasRole(Role role) {
        return account.rules().role().includes(role);
    }

    boolean mayJoin(String group) {

        return hasRole(Role.ADMIN) || (isName(group) && account.rules().groups().includes(group));
    }

    boolean mayPublish(String topic) {

        return matches(account.rules().publish(), topic) || isOwnPullRetries(topic);
    }

    boolean mayRead(String topic) {
        if (matches(account.rules().subscribe(), topic)) {
            return true;
        }
        return isOwnPullRetries(topic) || isOwnDeadLetters(topic) || isOwnPopRetries(topic);
    }

    private boolean isOwnPullRetries(String topic) {
        return topic.startsWith(Names.RETRY_PREFIX)
                && isName(topic)
                && Names.parsePopRetryTopic(topic).isEmpty()
                && mayJoin(Names.groupOfRetryTopic(topic));
    }

    private boolean isOwnDeadLetters(String topic) {
        return topic.startsWith(Names.DEAD_LETTER_PREFIX)
                && mayJoin(topic.substring(Names.DEAD_LETTER_PREFIX.length()));
    }

    private boolean isOwnPopRetries(String topic) {
        return isName(topic)
                && Names.parsePopRetryTopic(topic)
                        .filter(name -> mayJoin(name.group()) && mayRead(name.topic()))
                        .isPresent();
    }

    private boolean matches(NamePatterns patterns, String topic) {
        String start = topic.startsWith("%") ? "%" : topic.startsWith(SYSTEM_PREFIX) ? SYSTEM_PREFIX : "";
        return hasRole(Role.ADMIN)
                || (isName(topic) && !Names.isInternalTopic(topic) && patterns.includes(topic, start));
    }

    /** This only keeps a megabyte of text from being matched against patterns. The services validate names. */
    private static boolean isName(String text) {
        return text.length() <= Names.MAX_STORED_GROUP_TOPIC_BYTES;
    }
}

package io.keelmq.broker.internal.security;

import io.keelmq.message.internal.Names;
import io.keelmq.protocol.internal.users.NamePatterns;
import io.keelmq.protocol.internal.users.Role;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Which topics and groups a user's rules reach. A group's retries and dead letters go with the group. Any other system topic
 * needs a pattern that spells out how such names start, so {@code *} gives away nobody's dead letters or traces.
 */
record Reach(Account account, RetryClaims claims) {
    private static final String SYSTEM_PREFIX = "RMQ_SYS_";

    boolean hasRole(Role role) {
        return account.rules().role().includes(role);
    }

    boolean mayJoin(String group) {
        return isNamed(group) && !sharesWithOthersPops(group);
    }

    private boolean isNamed(String group) {
        return hasRole(Role.ADMIN) || (isName(group) && account.rules().groups().includes(group));
    }

    /** Whether the retry topic of a group with this name is also that of pops which are not this user's to see. */
    boolean sharesWithOthersPops(String name) {
        return isName(name) && anySplit(name, (group, topic) -> !mayPop(group, topic) && claims.reads(group, topic));
    }

    boolean mayPublish(String topic) {
        String retryOf = after(Names.RETRY_PREFIX, topic);
        return matches(account.rules().publish(), topic) || (retryOf != null && mayJoin(retryOf));
    }

    boolean mayRead(String topic) {
        if (matches(account.rules().subscribe(), topic)) {
            return true;
        }
        String retryOf = after(Names.RETRY_PREFIX, topic);
        if (retryOf != null) {
            return (isNamed(retryOf) || (anySplit(retryOf, this::mayPop) && !claims.isGroup(retryOf)))
                    && !sharesWithOthersPops(retryOf);
        }
        return isOwnDeadLetters(topic);
    }

    private boolean isOwnDeadLetters(String topic) {
        String group = after(Names.DEAD_LETTER_PREFIX, topic);
        return group != null && isNamed(group);
    }

    private boolean matches(NamePatterns patterns, String topic) {
        String start = topic.startsWith("%") ? "%" : topic.startsWith(SYSTEM_PREFIX) ? SYSTEM_PREFIX : "";
        return hasRole(Role.ADMIN)
                || (isName(topic) && !Names.isInternalTopic(topic) && patterns.includes(topic, start));
    }

    private boolean mayPop(String group, String topic) {
        return isNamed(group) && (matches(account.rules().subscribe(), topic) || isOwnDeadLetters(topic));
    }

    private static boolean anySplit(String name, BiPredicate<String, String> test) {
        for (int at = name.indexOf('_'); at >= 0; at = name.indexOf('_', at + 1)) {
            if (test.test(name.substring(0, at), name.substring(at + 1))) {
                return true;
            }
        }
        return false;
    }

    private static @Nullable String after(String prefix, String topic) {
        return topic.startsWith(prefix) && isName(topic) ? topic.substring(prefix.length()) : null;
    }

    /** Only so that a megabyte of text is not matched against patterns; the handlers know the rules for names. */
    private static boolean isName(String text) {
        return text.length() <= Names.MAX_GROUP_TOPIC_LENGTH + 1;
    }
}

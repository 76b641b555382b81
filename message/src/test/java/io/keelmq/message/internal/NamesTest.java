package io.keelmq.message.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests RocketMQ's and the store's rules for topic and group names, and the escaping of names. */
class NamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "..", "a/b", "a\\b", "a b", "a@b", "订单", "a\0"})
    void rocketMqsRuleRefusesPathAndSeparatorCharacters(String name) {
        assertThat(Names.topicProblem(name)).isPresent();
        assertThat(Names.groupProblem(name)).isPresent();
    }

    @Test
    void onlyAGroupsTopicsMayBeLong() {
        assertThat(Names.topicProblem("t".repeat(127))).isEmpty();
        assertThat(Names.topicProblem("t".repeat(128)))
                .hasValueSatisfying(problem -> assertThat(problem).contains("128", "127"));
        assertThat(Names.topicProblem("%DLQ%ns|" + "g".repeat(247))).isEmpty();
        assertThat(Names.topicProblem("%DLQ%ns|" + "g".repeat(248))).isPresent();
    }

    @Test
    void theStoreCountsBytesAndHasRoomForEveryGroupsTopics() {
        String longest = "+".repeat(255);

        assertThat(Names.storedTopicProblem("订".repeat(85))).isEmpty();
        assertThat(Names.storedGroupProblem("订".repeat(86)))
                .hasValueSatisfying(problem -> assertThat(problem).contains("258", "255"));
        assertThat(Names.isUsableRetryTopic(Names.popRetryTopic(longest, Names.deadLetterTopic(longest))))
                .isTrue();
    }

    @Test
    void aPullRetryTopicIsNeverAnotherGroupsPopRetryTopic() {
        assertThat(Names.retryTopic("a+b")).isNotEqualTo(Names.popRetryTopic("a", "b"));
        assertThat(Names.parsePopRetryTopic(Names.popRetryTopic("a+\\2b", "c+d")))
                .hasValue(new Names.PopRetryName("a+\\2b", "c+d"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\\", "\\40", "a@b c", "\1\2", "x\\"})
    void anEscapedNameHasNoSeparatorAndComesBack(String name) {
        assertThat(NameEscapes.escape(name)).doesNotContain("@", " ", "\1", "\2");
        assertThat(NameEscapes.unescape(NameEscapes.escape(name))).isEqualTo(name);
    }
}

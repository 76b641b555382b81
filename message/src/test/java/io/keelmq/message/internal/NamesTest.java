package io.keelmq.message.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NamesTest {
    @ParameterizedTest
    @ValueSource(strings = {"", "..", "a/b", "a\\b", "a b", "a@b", "订单", "a\0"})
    void refusesWhatCouldLeaveAFolder(String name) {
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
}

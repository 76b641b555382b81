package io.keelmq.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.core.internal.admin.BrokerStatusService;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.send.MessageBatch;
import io.keelmq.core.internal.send.SendListener;
import io.keelmq.message.internal.MessageDraft;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks that a front end which adds no rule of its own gets the size limit, quotas, rates and statistics. */
class SendRulesTest extends CoreFixture {
    @Test
    void aBodyOverTheLimitIsRefusedAndCreatesNoTopic() {
        assertRefused(
                () -> send(as("admin"), "orders", message("x".repeat(MAX_MESSAGE_BYTES + 1))),
                Status.MESSAGE_TOO_LARGE);
        assertRefused(() -> services.topics().settingsOf(as("admin").principal(), "orders"), Status.NO_SUCH_TOPIC);

        assertThat(send(as("admin"), "orders", message("x".repeat(MAX_MESSAGE_BYTES)))
                        .queueOffset())
                .isZero();
    }

    @Test
    void sendsCreateNoMoreTopicsThanTheQuotaAllows() {
        for (int topic = 0; topic < 8; topic++) {
            send(as("admin"), "topic-" + topic, message("m"));
        }

        assertRefused(() -> send(as("admin"), "one-more", message("m")), Status.QUOTA_EXCEEDED);
    }

    @Test
    void aBatchOverTheUsersRateStopsItsNextSend() {
        send(as("admin"), "orders", message("m"));
        MessageBatch thousand = new MessageBatch() {
            @Override
            public int count() {
                return 1000;
            }

            @Override
            public void forEach(Consumer<MessageDraft> action) {
                IntStream.range(0, count()).forEach(i -> action.accept(message("m")));
            }
        };
        assertThat(connection.onLoop(() -> shard.sends()
                        .sendBatch(
                                as("slow"),
                                specOf("orders", false),
                                message("m"),
                                thousand,
                                unused(SendListener.class))))
                .isNull();

        assertRefused(() -> send(as("slow"), "orders", message("m")), Status.BUSY);
    }

    @Test
    void sendsPullsAndPopsAreCounted() {
        send(as("admin"), "orders", message("first"));
        send(as("admin"), "orders", message("second"));
        pull("pulling", "orders", 0);
        pop("popping", "orders", 60_000);
        pop("popping", "orders", 60_000);

        BrokerStatusService.Figures figures =
                join(services.status().figures(as("admin").principal()));

        assertThat(figures.messagesIn().value()).isEqualTo(2);
        assertThat(figures.messagesOut().value()).isEqualTo(3);
    }
}

package io.keelmq.core.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.core.internal.admin.BrokerStatusService;
import io.keelmq.core.internal.error.Status;
import io.keelmq.core.internal.send.MessageBatch;
import io.keelmq.core.internal.send.SendListener;
import io.keelmq.core.internal.send.SendResult;
import io.keelmq.core.internal.session.ClientConnection;
import io.keelmq.message.internal.MessageDraft;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Checks that a front end which adds no rule of its own gets the size limit, quotas, rates and statistics. */
class SendRulesTest extends CoreFixture {
    private static final MessageBatch THOUSAND = new MessageBatch() {
        @Override
        public int count() {
            return 1000;
        }

        @Override
        public void forEach(Consumer<MessageDraft> action) {
            IntStream.range(0, count()).forEach(i -> action.accept(message("m")));
        }
    };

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
        assertThat(connection.onLoop(() -> shard.sends()
                        .sendBatch(
                                as("slow"),
                                specOf("orders", false),
                                message("m"),
                                THOUSAND,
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

    /** Each round puts its batch behind one more plain send, so that another pooled result has to grow. */
    @Test
    void pooledResultsThatBatchesHaveGrownAreDropped() {
        send(as("admin"), "orders", message("m"));
        List<SendResult> early = new ArrayList<>(appendBatchBehind(0));
        early.addAll(appendBatchBehind(1));
        for (int plainSends = 2; plainSends < 80; plainSends++) {
            appendBatchBehind(plainSends);
        }

        assertThat(appendBatchBehind(0)).doesNotContainAnyElementsOf(early);
    }

    private List<SendResult> appendBatchBehind(int plainSends) {
        List<SendResult> results = new ArrayList<>();
        CompletableFuture<List<SendResult>> reported = new CompletableFuture<>();
        SendListener listener = new SendListener() {
            @Override
            public void onResult(SendResult result) {
                results.add(result);
            }

            @Override
            public void endOfResults(ClientConnection to) {
                reported.complete(results);
            }
        };
        return join(connection.onLoop(() -> {
            for (int send = 0; send < plainSends; send++) {
                assertThat(shard.sends().send(as("admin"), specOf("orders", false), message("m"), listener))
                        .isNull();
            }
            assertThat(shard.sends().sendBatch(as("admin"), specOf("orders", false), message("m"), THOUSAND, listener))
                    .isNull();
            shard.appendStagedSends();
            return reported;
        }));
    }
}

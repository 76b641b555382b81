package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.PopConsumer;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ConsumeAsGroupTest extends AdminFixture {
    private static final String CONSUME = "consume -t orders -g billing";

    @Test
    void afterAResetAllIsPrintedOnceMore() {
        sendOrders("a", "b", "c");
        admin(CONSUME).lines();

        admin("group reset billing -t orders --to earliest --yes").lines();

        assertThat(admin(CONSUME).lines()).containsExactly("a", "b", "c");
        assertThat(admin(CONSUME).lines()).isEmpty();
    }

    @Test
    void whatTheGroupPoppedAndDidNotAcknowledgeIsPrinted() {
        sendOrders("a");
        try (PopConsumer pop = PopConsumer.builder(broker.nameService().toString(), "billing", "orders")
                .start()) {
            assertThat(pop.receive(1, Duration.ofMillis(1), Duration.ofSeconds(15)))
                    .hasSize(1);
        }

        await().untilAsserted(() -> assertThat(admin(CONSUME).lines()).containsExactly("a"));

        assertThat(admin(CONSUME).lines()).isEmpty();
    }
}

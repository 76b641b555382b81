package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.client.PullConsumer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests that a command warns or refuses when it would omit messages or take them from another consumer. */
class OmissionWarningsTest extends AdminFixture {
    @Test
    void consumeDoesNotMoveAGroupWhoseApplicationRuns() {
        sendOrders("for the application");
        try (PullConsumer application = PullConsumer.builder(
                        broker.nameService().toString(), "billing")
                .subscribe("orders")
                .start()) {
            await().until(() -> column("memberCount", "group describe billing").equals(List.of("1")));

            assertThat(admin("consume -t orders -g billing").failure(1)).contains("is running");
            assertThat(column("lag", "group describe billing")).containsExactly("1");
        }
    }

    @Test
    void exportWarnsOfDelayedMessages() {
        sendOrders("now");
        assertThat(admin("export -t orders").err()).doesNotContain("warning");

        admin("send -t orders --delay 1h later").lines();

        await().untilAsserted(() ->
                assertThat(admin("export -t orders").err()).contains("warning: left out delayed messages"));
    }

    @Test
    void aLookupByKeyWarnsWhenItIsTruncated() {
        admin("send -t orders --key same", Collections.nCopies(65, "body").toArray(String[]::new))
                .lines();

        await().untilAsserted(() ->
                assertThat(admin("message -t orders --key same").err()).contains("newest 64"));
    }
}

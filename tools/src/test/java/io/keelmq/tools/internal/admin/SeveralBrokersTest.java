package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelmq.broker.EmbeddedBroker;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SeveralBrokersTest extends AdminFixture {
    @Test
    void commandsCoverAllBrokersAndSkipThoseThatLackTheTopicOrGroup() {
        sendOrders("only on the first");
        admin("consume -t orders -g billing").lines();
        try (var unused = EmbeddedBroker.start(Map.of(
                "brokerName", "broker-b", "namesrvAddr", broker.nameService().toString()))) {
            await().until(() -> column("broker", "cluster").equals(List.of("broker-a", "broker-b")));

            assertThat(column("state", "cluster")).containsOnly("up");
            assertThat(column("broker", "status")).containsExactly("broker-a", "broker-b");
            assertThat(column("broker", "group describe billing")).containsExactly("broker-a");
            assertThat(column("broker", "topic describe orders")).containsExactly("broker-a");
            admin("group reset billing -t orders --to earliest --yes").lines();
            assertThat(admin("group describe nobody").failure(1)).contains("does not exist");
        }
    }
}

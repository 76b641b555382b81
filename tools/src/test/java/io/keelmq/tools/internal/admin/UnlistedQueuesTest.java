package io.keelmq.tools.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.Admin;
import io.keelmq.client.QueueProgress;
import io.keelmq.protocol.internal.RequestCode;
import io.keelmq.protocol.internal.frame.Frame;
import io.keelmq.tools.internal.LiveBroker;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Tests queues that the route no longer lists: each of four queues holds a message, and then only two are readable and
 * three writable.
 */
class UnlistedQueuesTest extends AdminFixture {
    @BeforeEach
    void shrink() throws IOException {
        admin("topic create orders --queues 4").lines();
        for (int queue = 0; queue < 4; queue++) {
            admin("send -t orders --queue " + queue + " m" + queue).lines();
        }

        Frame request = Frame.request(RequestCode.PUT_TOPIC)
                .field("topic", "orders")
                .field("defaultTopic", "TBW102")
                .field("readQueueNums", 2)
                .field("writeQueueNums", 3)
                .field("perm", 6)
                .field("topicFilterType", "SINGLE_TAG")
                .field("order", "false");
        assertThat(LiveBroker.call(broker.address(), request).code()).isZero();
    }

    @Test
    void exportConsumeAndLookupsReadUnlistedQueuesAlsoAfterARebuild() throws IOException {
        broker.close();
        Files.delete(folder.resolve("store/keel/checkpoint"));
        broker.startAgain();

        assertThat(admin("export -t orders").objects())
                .map(line -> line.get("body"))
                .containsExactlyInAnyOrder("m0", "m1", "m2", "m3");
        assertThat(admin("consume -t orders").lines()).containsExactlyInAnyOrder("m0", "m1", "m2", "m3");
        assertThat(column("body", "message -t orders --queue 3 --offset 0")).containsExactly("m3");
    }

    @Test
    void unlistedQueuesCountAsLagUntilTheGroupHasReadThem() {
        assertThat(admin("consume -t orders -g billing --count 2").lines()).containsExactly("m0", "m1");

        assertThat(column("lag", "group describe billing")).containsExactly("2");
        assertThat(admin("doctor").out()).contains("queues-unlisted", "topic update orders --queues 4");
        try (Admin sdk = Admin.builder(broker.nameService().toString()).build()) {
            assertThat(sdk.progress("billing", "orders"))
                    .map(QueueProgress::lag)
                    .containsExactly(0L, 0L, 1L, 1L);
        }

        assertThat(admin("consume -t orders -g billing").lines()).containsExactly("m2", "m3");
        assertThat(column("lag", "group describe billing")).containsExactly("0");
        admin("group reset billing --topic orders --to earliest --yes").lines();
        assertThat(column("lag", "group describe billing")).containsExactly("4");
    }
}

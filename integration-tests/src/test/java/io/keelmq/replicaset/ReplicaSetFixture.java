package io.keelmq.replicaset;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelmq.client.Admin;
import io.keelmq.client.Message;
import io.keelmq.client.Producer;
import io.keelmq.client.QueueId;
import io.keelmq.client.ReceivedMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A group for each test, and what its users do with it. */
abstract class ReplicaSetFixture {
    @TempDir
    Path folder;

    EmbeddedReplicaSet group;

    @BeforeEach
    void plan() {
        group = new EmbeddedReplicaSet(folder);
    }

    @AfterEach
    void stop() {
        group.close();
    }

    AdminResult admin(String words) {
        return AdminResult.run(("-n " + group.nameServices() + " " + words).split(" ", -1));
    }

    void send(String... bodies) {
        try (Producer producer = Producer.builder(group.nameServices()).build()) {
            for (String body : bodies) {
                assertThat(producer.send(Message.of("orders", body)).queue().index())
                        .isZero();
            }
        }
    }

    List<String> read(long offset) {
        try (Admin admin = Admin.builder(group.nameServices()).build()) {
            return admin.read(new QueueId("orders", "broker-a", 0), offset, 100).stream()
                    .map(ReceivedMessage::bodyText)
                    .toList();
        }
    }

    void startWithTopic() throws IOException {
        group.start(1, 2, 3);
        group.leader();
        admin("topic create orders --queues 1").lines();
    }

    void handOver(int node) {
        assertThat(admin("cluster handover n" + node).lines()).containsExactly("n" + node + " leads now.");
    }
}
